// How many instructions lie between a block's entry and the next read of each value that is live there.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"

namespace gpusim::isa {

using Distance = std::int64_t;
inline constexpr Distance kNever = Distance{1} << 50;
inline constexpr Distance kLoopExit = Distance{1} << 24;

class NextUses {
 public:
  // With `loop_weights`, leaving a loop counts as kLoopExit instructions.
  NextUses(const Function& function, const Loops& loops, const Liveness& liveness, bool loop_weights);

  // Parallel to liveness.in.
  const std::vector<Distance>& at_entry(BlockId block) const { return at_entry_[block]; }
  // Sets the distance from the block's entry, through its end, of each value that is live out.
  void at_exit(BlockId block, ValueMap<Distance>& distances) const;

 private:
  const Function& function_;
  const Loops& loops_;
  const Liveness& liveness_;
  Distance exit_cost_;
  BlockMap<std::vector<Distance>> at_entry_;
};

}  // namespace gpusim::isa
