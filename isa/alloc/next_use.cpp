#include "isa/alloc/next_use.hpp"

#include <algorithm>

#include "isa/alloc/demand.hpp"
#include "isa/ir/prefetch.hpp"

namespace gpusim::isa {
namespace {

void append_uses(const Demand& demand, std::uint32_t position, std::vector<Use>& uses) {
  // The kept values come first among those that are read.
  const std::size_t past_kept = uses.size() + demand.kept.size();
  for (const bool written : {false, true}) {
    for (const Tuple& tuple : written ? demand.written : demand.read) {
      for (std::size_t i = 0; i < tuple.values.size(); ++i) {
        const Use::Kind kind = written                   ? Use::Kind::Written
                               : uses.size() < past_kept ? Use::Kind::Kept
                                                         : Use::Kind::Read;
        uses.push_back({kNever, tuple.values[i], position, kind, i != 0});
      }
    }
  }
}

}  // namespace

NextUses::NextUses(const Function& function, Bank bank, const Loops& loops, const Liveness& liveness, bool loop_weights)
    : uses_(function.blocks.size()), at_entry_(function.blocks.size()) {
  for (const BlockId block : Prefetched(function.blocks)) {
    at_entry_[block].assign(liveness.in[block].size(), kNever);
    const std::span<const Occurrence> occurrences = liveness.occurrences.in(block);
    std::vector<Use>& uses = uses_[block];
    uses.reserve(occurrences.size());
    for (const Occurrence occurrence : occurrences) {
      const std::uint32_t position = liveness.occurrences.position_of(occurrence, block);
      if (uses.empty() || uses.back().position != position)
        append_uses(demand_of(function, function.blocks[block].instructions[position], bank), position, uses);
    }
  }
  ValueMap<Distance> next(function, kNever);
  flow_backward(function, [&](BlockId block) {
    for (const BlockId successor : function.blocks[block].successors) {
      const Distance start = std::ssize(function.blocks[block].instructions) +
                             (loop_weights ? loops.exits(block, successor) * kLoopExit : 0);
      auto there = at_entry_[successor].begin();
      for (const ValueId value : liveness.in[successor]) next[value] = std::min(next[value], start + *there++);
    }
    for (auto use = uses_[block].rbegin(); use != uses_[block].rend(); ++use)
      use->next = std::exchange(next[use->value], use->kind == Use::Kind::Written ? kNever : use->position);
    bool changed = false;
    auto known = at_entry_[block].begin();
    for (const ValueId value : liveness.in[block]) {
      changed |= next[value] != *known;
      *known++ = std::exchange(next[value], kNever);
    }
    return changed;
  });
}

}  // namespace gpusim::isa
