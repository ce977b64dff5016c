// One SM's side of the memory system: L1, the constant cache, and its requests to L2.
#pragma once

#include <span>

#include "sim/config/arch.hpp"
#include "sim/timing/memory/cache.hpp"
#include "sim/timing/memory/l2_link.hpp"
#include "sim/timing/memory/store_merger.hpp"

namespace gpusim::sim {

class SmMemory : public L2Link {
 public:
  SmMemory(const Arch& arch, int l1_bytes);

  // Each starts to look its lines up at `at`. Those that miss leave in order, as the link and the limits allow.
  Completion read(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters);
  Completion write(Instant at, std::span<const LineAccess> lines);
  // Global memory through the constant (scalar) cache.
  Completion read_scalar(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters);
  // Constant memory; returns what misses add to the latency.
  Cycles read_constant(std::span<const LineAccess> lines, SpaceCounters& counters);

  // Starts to bring the tags of lines that will soon be looked up into the host's cache.
  void prefetch(std::span<const LineAccess> lines) {
    for (const LineAccess& access : lines) __builtin_prefetch(l1_.set_of(access.line).data());
  }

 private:
  Completion read_through(Cache& cache, Instant at, std::span<const LineAccess> lines, SpaceCounters& counters);

  Cache l1_;
  Cache constants_;
  StoreMerger stores_;
  bool write_allocate_;
  Cycles constant_miss_latency_;
};

}  // namespace gpusim::sim
