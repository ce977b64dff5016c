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

NextUses::NextUses(const Function& function, Bank bank, const Loops& loops, const Liveness& liveness, bool loop_weights)
    : at_entry_(function.blocks.size()) {
  const Occurrences& occurrences = liveness.occurrences;
  // A block with no uses and one successor has the same values live. No cycle may be made of such blocks alone.
  const auto is_passage = [&](BlockId block) {
    return occurrences.in(block).empty() && function.blocks[block].successors.size() == 1;
  };
  const auto shares = [&](BlockId block) {
    if (!is_passage(block)) return false;
    const BlockId successor = function.blocks[block].successors[0];
    return successor > block || !is_passage(successor);
  };
  uses_.reserve(occurrences.all().size());
  std::size_t entries = 0;
  for (const BlockId block : function.blocks.ids()) entries += shares(block) ? 0 : liveness.in[block].size();
  distances_.reserve(entries);
  for (const BlockId block : function.blocks.ids()) {
    distances_.add(shares(block) ? 0 : liveness.in[block].size(), kNever);
    distances_.close_list();
    for_each_sighting(occurrences, block, [&](const Sighting& seen) {
      if (seen.outline.has_lone_operands) return append_lone_uses(seen, uses_);
      append_uses(demand_of(function, instruction_of(function, seen), bank), seen.position, uses_);
    });
    uses_.close_list();
  }
  const auto seen_from = [&](BlockId from, BlockId to) {
    const Distance exits = loop_weights ? loops.exits(from, to) * kLoopExit : 0;
    return EntryDistances{at_entry_[to].shared, at_entry_[to].further + std::ssize(occurrences.outlines(from)) + exits};
  };
  for (const BlockId block : function.blocks.ids()) at_entry_[block].shared = distances_[block].data();
  for (const BlockId block : function.blocks.ids().reversed()) {
    if (shares(block)) at_entry_[block] = seen_from(block, function.blocks[block].successors[0]);
  }
  FixedValueMap<Distance> next(function, kNever);
  flow_backward(function, [&](BlockId block) {
    if (shares(block)) return true;
    for (const BlockId successor : function.blocks[block].successors) {
      const auto [shared, further] = seen_from(block, successor);
      const Distance* there = shared;
      for (const ValueId value : liveness.in[successor]) next[value] = std::min(next[value], further + *there++);
    }
    const std::span<Use> uses = uses_[block];
    for (auto use = uses.rbegin(); use != uses.rend(); ++use)
      use->next = std::exchange(next[use->value], use->kind == Use::Kind::Written ? kNever : use->position);
    bool changed = false;
    auto known = distances_[block].begin();
    for (const ValueId value : liveness.in[block]) {
      changed |= next[value] != *known;
      *known++ = std::exchange(next[value], kNever);
    }
    return changed;
  });
}

}  // namespace gpusim::isa
