#include "isa/alloc/next_use.hpp"

#include <algorithm>

namespace gpusim::isa {

NextUses::NextUses(const Function& function, const Loops& loops, const Liveness& liveness, bool loop_weights)
    : function_(function),
      loops_(loops),
      liveness_(liveness),
      exit_cost_(loop_weights ? kLoopExit : 0),
      at_entry_(function.blocks.size()) {
  for (const BlockId block : at_entry_.ids()) at_entry_[block].assign(liveness.in[block].size(), kNever);
  ValueMap<Distance> distances(function);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId block : at_entry_.ids().reversed()) {
      at_exit(block, distances);
      const std::vector<Instruction>& instructions = function.blocks[block].instructions;
      for (Distance at = std::ssize(instructions); at-- > 0;)
        for_each_read(instructions[at], [&](ValueId value) { distances[value] = at; });
      for (std::size_t i = 0; i < at_entry_[block].size(); ++i) {
        const Distance distance = distances[liveness.in[block][i]];
        if (distance >= at_entry_[block][i]) continue;
        at_entry_[block][i] = distance;
        changed |= loops.headed_by(block) != nullptr;
      }
    }
  }
}

void NextUses::at_exit(BlockId block, ValueMap<Distance>& distances) const {
  for (const ValueId value : liveness_.out[block]) distances[value] = kNever;
  for (const BlockId successor : function_.blocks[block].successors) {
    const Distance start =
        std::ssize(function_.blocks[block].instructions) + loops_.exits(block, successor) * exit_cost_;
    for (std::size_t i = 0; i < at_entry_[successor].size(); ++i) {
      Distance& distance = distances[liveness_.in[successor][i]];
      distance = std::min(distance, start + at_entry_[successor][i]);
    }
  }
}

}  // namespace gpusim::isa
