// Finds blocks on different host threads that touch the same bytes in the same window, one of them writing. Only then
// could the result depend on the threads.
#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "sim/exec/async_effects.hpp"
#include "sim/exec/memory_access.hpp"
#include "sim/timing/memory/host_cache.hpp"

namespace gpusim::sim {

class RaceBetweenThreads : public std::exception {};

// One thread's global accesses in one window of time.
class alignas(kHostLineBytes) RaceLog {
 public:
  void record(const MemoryAccess& access, bool writes);
  void record(GlobalRange range, bool writes) {
    (writes ? writes_ : reads_).push_back({range.address, range.address + range.bytes});
  }
  // Sorts and merges the writes, after the last `record`.
  void seal();
  bool touches_writes_of(const RaceLog& other) const;
  void clear();

 private:
  struct Range {
    std::uint64_t first;
    std::uint64_t end;
  };

  bool has_written(Range range) const;

  std::vector<Range> reads_;
  std::vector<Range> writes_;          // once sealed: sorted and disjoint
  std::uint64_t written_buffers_ = 0;  // a filter: a bit for each buffer, modulo 64
};

}  // namespace gpusim::sim
