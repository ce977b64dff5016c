// Occupancy-aware scheduling, in steps: find how few registers each block can do with, let the limits follow from the
// worst block (limits.hpp), then spend what is left over in each block on hiding latency.
#pragma once

#include <map>
#include <optional>

#include "isa/schedule/limits.hpp"
#include "isa/schedule/region.hpp"

namespace gpusim::isa {

class Scheduler {
 public:
  // The function must be in SSA form, and not change until apply().
  Scheduler(Function& function, const Target& target, const Mechanisms& mechanisms, const Budget& budget);

  // Of all values.
  const Liveness& liveness() const { return liveness_; }
  // The most vector registers live at once in the block, in the order that needs the fewest. That order is found when
  // it is first asked for, since rematerialization asks about few blocks before it changes the function.
  int least_peak(BlockId block) { return measured(block).peak; }
  // The same in the worst block.
  int least_peak();

  // Reorders the instructions. A role's own budget takes the place of the vector limit from where it is set.
  void apply(const ScheduleLimits& limits);

 private:
  struct Measured {
    Region region;
    Order leanest;
    int peak = 0;
  };

  const Measured& measured(BlockId block);
  int waves_at(int vectors);

  Function& function_;
  const Target& target_;
  const Mechanisms& mechanisms_;
  const Budget budget_;
  const BlockMap<int> exit_budgets_;
  const Liveness liveness_;
  RegionBuilder builder_;
  BlockMap<std::optional<Measured>> blocks_;
  std::map<int, int> waves_;  // that stay resident, by the vector registers in use
};

}  // namespace gpusim::isa
