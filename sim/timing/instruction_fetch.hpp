// An SM's instruction cache. Code comes in chunks, which are prefetched while earlier ones run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

class InstructionFetch {
 public:
  InstructionFetch(const InstructionCacheConfig& config, std::uint32_t chunks)
      : prefetched_(config.prefetch_chunks),
        capacity_(std::max(1 + config.prefetch_chunks, config.bytes / config.chunk_bytes)),
        chunk_time_(Ticks::of(config.chunk_bytes / config.fill_bytes_per_cycle)),
        fetched_(capacity_),
        chunks_(chunks) {}

  // When a wave that reaches the chunk at `now` can run it.
  Instant enter(std::uint32_t chunk, Instant now) {
    const Instant ready = fetch(chunk, now);
    for (std::uint32_t next = chunk + 1; next <= chunk + prefetched_ && next < chunks_.size(); ++next) fetch(next, now);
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

  std::uint32_t prefetched_;
  std::uint64_t capacity_;  // in chunks; those that are fetched together always fit
  Ticks chunk_time_;
  std::uint64_t fetched_;
  std::vector<Chunk> chunks_;
  Port link_;
};

}  // namespace gpusim::sim
