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
        latency_(config.latency),
        second_capacity_(config.second_bytes / config.chunk_bytes),
        second_miss_latency_(second_capacity_ > 0 ? config.second_miss_latency : Cycles(0)),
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
    std::uint64_t second_sequence = 0;
    Instant ready = kStart;
  };

  Instant fetch(std::uint32_t index, Instant now) {
    Chunk& chunk = chunks_[index];
    if (fetched_ - chunk.sequence < capacity_) return chunk.ready;
    chunk.sequence = ++fetched_;
    chunk.ready = link_.reserve(now, chunk_time_) + chunk_time_.cycles() + latency_;
    if (chunk.second_sequence == 0 || second_fetched_ - chunk.second_sequence >= second_capacity_) {
      // Other SMs share the second level, so the first fetch of a chunk is seldom this one's.
      if (chunk.second_sequence != 0) chunk.ready = chunk.ready + second_miss_latency_;
      chunk.second_sequence = ++second_fetched_;
    }
    return chunk.ready;
  }

  std::uint32_t prefetched_;
  std::uint64_t capacity_;  // in chunks; those that are fetched together always fit
  Ticks chunk_time_;
  Cycles latency_;
  std::uint64_t second_capacity_;
  Cycles second_miss_latency_;
  std::uint64_t fetched_;
  std::uint64_t second_fetched_ = 0;
  std::vector<Chunk> chunks_;
  Port link_;
};

}  // namespace gpusim::sim
