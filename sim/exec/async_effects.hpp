// What the last asynchronous instruction did, for the timing model. The executor itself does all such work at once.
#pragma once

#include <cstdint>
#include <vector>

namespace gpusim::sim {

class ThreadBlock;

struct GlobalRange {
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
};

// Arrivals or bytes that count toward the open phase of an mbarrier.
struct MbarrierUpdate {
  ThreadBlock* block = nullptr;
  std::uint32_t mbarrier = 0;  // its offset in shared memory
  bool completes_phase = false;
  std::uint64_t woken = 0;  // a bit for each wave of that block
};

// Of all the instruction's lanes together.
struct AsyncEffects {
  std::vector<MbarrierUpdate> updates;
  std::vector<GlobalRange> ranges;
  std::uint32_t copies = 0;
  std::uint32_t rows = 0;  // of the copies' boxes, those outside the tensor included
  std::uint32_t shared_bytes = 0;
  // The mbarriers at which a wait has found a phase complete.
  std::vector<std::uint32_t> passed;

  void clear() {
    updates.clear();
    ranges.clear();
    passed.clear();
    copies = rows = shared_bytes = 0;
  }
};

}  // namespace gpusim::sim
