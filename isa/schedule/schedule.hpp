// Occupancy-aware scheduling, in stages: find how few registers each block can do with, let the budget follow from the
// worst block, then spend what is left over in each on hiding latency.
#pragma once

#include <functional>

#include "isa/options/mechanisms.hpp"
#include "isa/schedule/region.hpp"

namespace gpusim::isa {

// The waves that stay resident with that many vector registers in use.
using WavesAt = std::function<int(int)>;

// It holds the function, which must be in SSA form, until apply().
class Scheduler {
 public:
  Scheduler(Function& function, const Target& target, const Mechanisms& mechanisms, const WavesAt& waves_at,
            int budget);

  // By block: the most vector registers live at once, in the orders that need the fewest.
  const BlockMap<int>& least_peaks() const { return least_peaks_; }

  // A role's own budget, less `unusable`, takes the place of the vector limit from where it is set.
  // Where that limit is the cap, constants give way to early loads, since the spiller will then make them again.
  void apply(BankCounts limits, int unusable, bool is_at_cap);

 private:
  Function& function_;
  const Mechanisms& mechanisms_;
  BlockMap<Region> regions_;
  BlockMap<Order> leanest_;
  BlockMap<int> least_peaks_;
};

}  // namespace gpusim::isa
