// Occupancy-aware scheduling, in steps: find how few registers each block can do with, let the limits follow from the
// worst block (limits.hpp), then spend what is left over in each block on hiding latency.
#pragma once

#include "isa/schedule/limits.hpp"
#include "isa/schedule/region.hpp"

namespace gpusim::isa {

class Scheduler {
 public:
  // Finds each block's order of least pressure. The function must be in SSA form, and not change until apply().
  Scheduler(Function& function, const Target& target, const Mechanisms& mechanisms, const Budget& budget);

  // The most vector registers live at once in each block, in the order that needs the fewest.
  const BlockMap<int>& least_peaks() const { return least_peaks_; }

  // Reorders the instructions. A role's own budget takes the place of the vector limit from where it is set.
  void apply(const ScheduleLimits& limits);

 private:
  Function& function_;
  const Mechanisms& mechanisms_;
  BlockMap<Region> regions_;
  BlockMap<Order> leanest_;
  BlockMap<int> least_peaks_;
};

}  // namespace gpusim::isa
