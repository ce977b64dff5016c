#include "isa/analysis/liveness.hpp"

#include <algorithm>

namespace gpusim::isa {
namespace {

// What a part of each block does to values, sorted by value and seen from its end: a read makes one live, and a write
// dead.
using Changes = BlockLists<Change>;

void close_sorted(Changes& changes) {
  const std::span<Change> own = changes.close_list();
  if (own.size() > 1) std::sort(own.begin(), own.end(), [](Change a, Change b) { return a.value < b.value; });
}

Changes changes_by_instructions(const Function& function, const Occurrences& occurrences) {
  // Most values never leave their block.
  FixedValueMap<bool> is_global(function);
  for (const auto& [from, value] : occurrences.phi_sources()) is_global[value] = true;
  FixedValueMap<BlockId> seen_in(function, kNoBlock);
  Changes firsts;
  firsts.reserve(occurrences.all().size());
  for (const BlockId block : function.blocks.ids()) {
    const std::span<const Occurrence> own = occurrences.in(block);
    Change* first = firsts.room_for(own.size());
    for (const Occurrence occurrence : own) {
      if (std::exchange(seen_in[occurrence.value], block) == block) continue;
      if (!occurrence.is_write()) is_global[occurrence.value] = true;
      *first++ = {occurrence.value, !occurrence.is_write()};
    }
    firsts.add_up_to(first);
    firsts.close_list();
  }
  Changes changes;
  changes.reserve(firsts.all().size());
  for (const BlockId block : function.blocks.ids()) {
    const std::span<const Change> own = firsts[block];
    const auto leaves_block = [&](Change first) { return is_global[first.value]; };
    changes.add_up_to(std::copy_if(own.begin(), own.end(), changes.room_for(own.size()), leaves_block));
    close_sorted(changes);
  }
  return changes;
}

Changes changes_by_phis(const Function& function, const Occurrences& occurrences) {
  if (occurrences.phi_sources().empty()) return {function.blocks.size(), {}};
  const BlockLists<ValueId> read(function.blocks.size(), occurrences.phi_sources());
  FixedValueMap<BlockId> seen_in(function, kNoBlock);
  Changes changes;
  changes.reserve(read.all().size());
  for (const BlockId block : function.blocks.ids()) {
    for (const ValueId value : read[block]) {
      if (std::exchange(seen_in[value], block) != block) changes.add({value, true});
    }
    close_sorted(changes);
  }
  return changes;
}

}  // namespace

Liveness compute_liveness(const Function& function, Occurrences occurrences) {
  Liveness liveness{
      std::move(occurrences), BlockMap<LiveSet>(function.blocks.size()), BlockMap<LiveSet>(function.blocks.size()), {}};
  const Changes by_instructions = changes_by_instructions(function, liveness.occurrences);
  const Changes by_phis = changes_by_phis(function, liveness.occurrences);
  LiveSetPool& sets = liveness.sets;
  // Sets only grow.
  flow_backward(function, [&](BlockId block) {
    LiveSet live;
    for (const BlockId successor : function.blocks[block].successors)
      live = live.empty() ? liveness.in[successor] : sets.united(live, liveness.in[successor]);
    liveness.out[block] = sets.changed(live, by_phis[block], liveness.out[block]);
    live = sets.changed(liveness.out[block], by_instructions[block], liveness.in[block]);
    return std::exchange(liveness.in[block], live).size() != live.size();
  });
  return liveness;
}

Pressure compute_pressure(const Function& function, const Liveness& liveness) {
  Pressure pressure;
  pressure.reserve(liveness.occurrences.outlines().size() + function.blocks.size());
  for (const BlockId block : function.blocks.ids()) {
    pressure.add(liveness.occurrences.outlines(block).size() + 1, static_cast<int>(liveness.out[block].size()));
    pressure.close_list();
  }
  FixedValueMap<bool> is_live(function);
  LiveSet marked;
  for (const BlockId block : function.blocks.ids().reversed()) {
    const std::span<const Occurrence> occurrences = liveness.occurrences.in(block);
    if (occurrences.empty()) continue;
    for_each_difference(
        std::exchange(marked, liveness.in[block]), liveness.out[block], [&](ValueId value) { is_live[value] = false; },
        [&](ValueId value) { is_live[value] = true; });
    const std::span<int> row = pressure[block];
    int live = row.back();
    auto next = occurrences.rbegin();
    Point point = liveness.occurrences.end_of(block);
    for (std::size_t after = row.size() - 1; after > 0; --after, point -= 2) {
      row[after] = live;
      for (; next != occurrences.rend() && next->point == point - 1; ++next)
        std::exchange(is_live[next->value], false) ? --live : ++row[after];
      for (; next != occurrences.rend() && next->point == point - 2; ++next)
        live += std::exchange(is_live[next->value], true) ? 0 : 1;
    }
    row[0] = live;
  }
  return pressure;
}

int peak_of(const Pressure& pressure) { return pressure.all().empty() ? 0 : std::ranges::max(pressure.all()); }

}  // namespace gpusim::isa
