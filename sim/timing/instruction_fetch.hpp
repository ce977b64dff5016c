// An SM's instruction cache. Code comes in chunks, each fetched while the one before it runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

class InstructionFetch {
 public:
  static constexpr int kChunkBytes = 512;

  InstructionFetch(const InstructionCacheConfig& config, std::uint32_t chunks)
      : capacity_(std::max(2, config.bytes / kChunkBytes)),
        chunk_time_(Ticks::of(kChunkBytes / config.fill_bytes_per_cycle)),
        fetched_(capacity_),
        chunks_(chunks) {}

  // When a wave that reaches the chunk at `now` can run it.
  Instant enter(std::uint32_t chunk, Instant now) {
    const Instant ready = fetch(chunk, now);
    if (chunk + 1 < chunks_.size()) fetch(chunk + 1, now);
    return ready;
  }

 private:
  struct Chunk {
    std::uint64_t sequence = 0;  // of its last fetch; replacement is first in, first out
    Instant ready = kStart;
  };

  Instant fetch(std::uint32_t index, Instant now) {
    Chunk& chunk = chunks_[index];
    if (fetched_ - chunk.sequence >= capacity_)
      chunk = {++fetched_, link_.reserve(now, chunk_time_) + chunk_time_.cycles()};
    return chunk.ready;
  }

  std::uint64_t capacity_;
  Ticks chunk_time_;
  std::uint64_t fetched_;
  std::vector<Chunk> chunks_;
  Port link_;
};

}  // namespace gpusim::sim
