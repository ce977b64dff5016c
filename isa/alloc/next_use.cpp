#include "isa/alloc/next_use.hpp"

#include <algorithm>

#include "isa/alloc/demand.hpp"

namespace gpusim::isa {
namespace {

void append_uses(const Demand& demand, std::uint32_t position, BlockLists<Use>& uses) {
  // The kept values come first among those that are read.
  const std::size_t past_kept = uses.all().size() + demand.kept.size();
  for (const bool written : {false, true}) {
    for (const Tuple& tuple : written ? demand.written : demand.read) {
      for (std::size_t i = 0; i < tuple.values.size(); ++i) {
        const Use::Kind kind = written                         ? Use::Kind::Written
                               : uses.all().size() < past_kept ? Use::Kind::Kept
                                                               : Use::Kind::Read;
        uses.add({kNever, tuple.values[i], position, kind, i != 0});
      }
    }
  }
}

void append_lone_uses(const Sighting& seen, BlockLists<Use>& uses) {
  for (std::size_t i = 0; i < seen.read.size(); ++i) {
    const ValueId value = seen.read[i].value;
    if (std::ranges::count(seen.read.first(i), value, &Occurrence::value) == 0)
      uses.add({kNever, value, seen.position, Use::Kind::Read});
  }
  for (const Occurrence result : seen.written) uses.add({kNever, result.value, seen.position, Use::Kind::Written});
}

}  // namespace

NextUses::NextUses(const Function& function, Bank bank, const Loops& loops, const Liveness& liveness,
                   bool loop_weights) {
  uses_.reserve(liveness.occurrences.all().size());
  std::size_t entries = 0;
  for (const LiveSet live : liveness.in) entries += live.size();
  at_entry_.reserve(entries);
  for (const BlockId block : function.blocks.ids()) {
    at_entry_.add(liveness.in[block].size(), kNever);
    at_entry_.close_list();
    for_each_sighting(liveness.occurrences, block, [&](const Sighting& seen) {
      if (seen.outline.has_lone_operands) return append_lone_uses(seen, uses_);
      append_uses(demand_of(function, instruction_of(function, seen), bank), seen.position, uses_);
    });
    uses_.close_list();
  }
  const auto distance_to = [&](BlockId from, BlockId to) {
    return std::ssize(liveness.occurrences.outlines(from)) + (loop_weights ? loops.exits(from, to) * kLoopExit : 0);
  };
  // A block with no uses and one successor has the same values live, each that much further from its use.
  const auto pass_through = [&](BlockId block, BlockId successor) {
    const Distance start = distance_to(block, successor);
    bool changed = false;
    auto there = at_entry_[successor].begin();
    for (Distance& known : at_entry_[block]) {
      const Distance distance = std::min(kNever, start + *there++);
      changed |= std::exchange(known, distance) != distance;
    }
    return changed;
  };
  FixedValueMap<Distance> next(function, kNever);
  flow_backward(function, [&](BlockId block) {
    const EdgeList& successors = function.blocks[block].successors;
    const std::span<Use> uses = uses_[block];
    if (uses.empty() && successors.size() == 1) return pass_through(block, successors[0]);
    for (const BlockId successor : successors) {
      const Distance start = distance_to(block, successor);
      auto there = at_entry_[successor].begin();
      for (const ValueId value : liveness.in[successor]) next[value] = std::min(next[value], start + *there++);
    }
    for (auto use = uses.rbegin(); use != uses.rend(); ++use)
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
