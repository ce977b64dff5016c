// One SM's side of the memory system: L1, the constant cache, and its requests to L2.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/memory/cache.hpp"
#include "sim/timing/memory/l2_link.hpp"
#include "sim/timing/memory/store_merger.hpp"

namespace gpusim::sim {

// What one line of an access did in L1.
struct L1Lookup {
  LineId line = 0;
  bool is_write = false;
  bool is_hit = false;     // of a read, in every sector
  bool allocates = false;  // the line had no valid sector, and now has
  std::optional<LineId> evicted;
};

class SmMemory : public L2Link {
 public:
  SmMemory(const Arch& arch, int l1_bytes);

  // Each starts to look its lines up at `at`. Those that miss leave in order, as the link and the limits allow.
  Completion read(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters) {
    return read_through_(*this, l1_, at, lines, counters);
  }
  Completion write(Instant at, std::span<const LineAccess> lines) { return write_through_(*this, at, lines); }
  // Global memory through the constant (scalar) cache.
  Completion read_scalar(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters) {
    return read_through_(*this, constants_, at, lines, counters);
  }
  // Constant memory; returns what misses add to the latency.
  Cycles read_constant(std::span<const LineAccess> lines, SpaceCounters& counters);

  // From now on. Whoever reads the log empties it.
  void log_lookups_in(std::vector<L1Lookup>& log);

 private:
  using Tags = Cache<8>;

  template <bool Logged>
  static Completion read_through(SmMemory& sm, Tags& cache, Instant at, std::span<const LineAccess> lines,
                                 SpaceCounters& counters);
  template <bool Logged>
  static Completion write_through(SmMemory& sm, Instant at, std::span<const LineAccess> lines);
  LineState& touch_and_log(const LineAccess& access, bool is_write);

  // Both for the host's instruction set.
  decltype(&read_through<false>) read_through_;
  decltype(&write_through<false>) write_through_;
  Tags l1_;
  Tags constants_;
  StoreMerger stores_;
  bool write_allocate_;
  Cycles constant_miss_latency_;
  std::vector<L1Lookup>* log_ = nullptr;
};

}  // namespace gpusim::sim
