// Finds blocks on different host threads that touch the same bytes in the same step of a window, one of them writing.
// Only then could the result depend on the threads.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/exec/async_effects.hpp"
#include "sim/exec/host_cache.hpp"
#include "sim/exec/memory_access.hpp"

namespace gpusim::sim {

// One thread's global accesses in one step.
class alignas(kHostLineBytes) RaceLog {
 public:
  void record(const MemoryAccess& access, bool writes);
  void record(GlobalRange range, bool writes);
  // Sorts and merges the writes, after the last `record`.
  void seal();
  bool touches_writes_of(const RaceLog& other) const;
  // Whether an access that is not in the log races with any that is. It may merge the reads.
  bool clashes_with(GlobalRange range, bool writes);
  // A bit for each that it touched, as buffer_bit() gives it.
  std::uint64_t buffers() const { return read_buffers_ | written_buffers_; }
  void clear();

 private:
  struct Range {
    std::uint64_t first;
    std::uint64_t end;
  };

  // The addresses of a scattered read, which are copied whole since few are ever looked at.
  struct Gather {
    std::array<std::uint32_t, kWarpLanes> offsets;
    std::uint64_t base;
    std::uint32_t bytes;

    Range at(std::uint32_t offset) const { return {base + offset, base + offset + bytes}; }
  };

  static void merge(std::vector<Range>& ranges);
  static bool overlaps(const std::vector<Range>& merged, Range range);
  bool has_written(Range range) const;

  std::vector<Range> reads_;
  std::vector<Gather> gathers_;
  std::vector<Range> writes_;  // once sealed: sorted and disjoint
  // Filters: a bit for each buffer, modulo 64.
  std::uint64_t read_buffers_ = 0;
  std::uint64_t written_buffers_ = 0;
  bool are_reads_merged_ = false;
};

}  // namespace gpusim::sim
