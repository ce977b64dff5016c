// Sets are sorted lists, so the cost follows the size of the answer, not blocks times values.
#include "isa/analysis/liveness.hpp"

#include <algorithm>

namespace gpusim::isa {
namespace {

// What a part of a block does to one value, seen from its end: a read makes it live, and a write dead.
struct Change {
  ValueId value;
  bool is_live;
};

// Each block's changes, sorted by value, in one list.
class Changes {
 public:
  std::span<const Change> of(BlockId block) const {
    return {all_.data() + firsts_[block], all_.data() + firsts_[next_block(block)]};
  }

  void add(Change change) { all_.push_back(change); }
  void end_block() {
    std::ranges::sort(std::span(all_).subspan(firsts_.back()), {}, &Change::value);
    firsts_.push_back(all_.size());
  }

 private:
  std::vector<Change> all_;
  BlockMap<std::size_t> firsts_{0};
};

// Calls visit(occurrence) for the first occurrence of each value in a block and then end_block(), for each block.
template <class Visit, class EndBlock>
void for_each_first(const Function& function, const Occurrences& occurrences, const Visit& visit,
                    const EndBlock& end_block) {
  ValueMap<BlockId> seen_in(function, kNoBlock);
  for (const BlockId block : function.blocks.ids()) {
    for (const Occurrence occurrence : occurrences.in(block)) {
      if (std::exchange(seen_in[occurrence.value], block) != block) visit(occurrence);
    }
    end_block();
  }
}

Changes changes_by_instructions(const Function& function, const Occurrences& occurrences) {
  // Most values never leave their block.
  ValueMap<bool> is_global(function);
  for (const auto& [from, value] : occurrences.phi_sources()) is_global[value] = true;
  for_each_first(
      function, occurrences, [&](Occurrence first) { is_global[first.value] |= !first.is_write(); }, [] {});
  Changes changes;
  const auto add = [&](Occurrence first) {
    if (is_global[first.value]) changes.add({first.value, !first.is_write()});
  };
  for_each_first(function, occurrences, add, [&] { changes.end_block(); });
  return changes;
}

Changes changes_by_phis(const Function& function, const Occurrences& occurrences) {
  BlockMap<std::vector<ValueId>> read(function.blocks.size());
  for (const auto& [from, value] : occurrences.phi_sources()) read[from].push_back(value);
  ValueMap<BlockId> seen_in(function, kNoBlock);
  Changes changes;
  for (const BlockId block : read.ids()) {
    for (const ValueId value : read[block]) {
      if (std::exchange(seen_in[value], block) != block) changes.add({value, true});
    }
    changes.end_block();
  }
  return changes;
}

LiveSet changed(const LiveSet& live, std::span<const Change> changes) {
  std::vector<ValueId> values;
  auto copied = live.begin();
  auto place = live.begin();
  bool differs = false;
  for (const Change change : changes) {
    while (place != live.end() && *place < change.value) ++place;
    if ((place != live.end() && *place == change.value) == change.is_live) continue;
    if (!std::exchange(differs, true)) values.reserve(live.size() + changes.size());
    values.insert(values.end(), copied, place);
    if (change.is_live) values.push_back(change.value);
    copied = change.is_live ? place : ++place;
  }
  if (!differs) return live;
  values.insert(values.end(), copied, live.end());
  return LiveSet(std::move(values));
}

LiveSet united(const LiveSet& a, const LiveSet& b) {
  if (a.size() < b.size()) return united(b, a);
  if (a == b || std::ranges::includes(a, b)) return a;
  std::vector<ValueId> values(a.size() + b.size());
  values.erase(std::ranges::set_union(a, b, values.begin()).out, values.end());
  return LiveSet(std::move(values));
}

}  // namespace

Liveness compute_liveness(const Function& function, const ValueFilter& tracked) {
  Liveness liveness{Occurrences(function, tracked), BlockMap<LiveSet>(function.blocks.size()),
                    BlockMap<LiveSet>(function.blocks.size())};
  const Changes by_instructions = changes_by_instructions(function, liveness.occurrences);
  const Changes by_phis = changes_by_phis(function, liveness.occurrences);
  flow_backward(function, [&](BlockId block) {
    LiveSet live;
    for (const BlockId successor : function.blocks[block].successors) live = united(live, liveness.in[successor]);
    liveness.out[block] = changed(live, by_phis.of(block));
    live = changed(liveness.out[block], by_instructions.of(block));
    // Sets only grow.
    return std::exchange(liveness.in[block], live).size() != live.size();
  });
  return liveness;
}

BlockMap<std::vector<int>> compute_pressure(const Function& function, const Liveness& liveness) {
  BlockMap<std::vector<int>> pressure(function.blocks.size());
  ValueMap<BlockId> live_in(function, kNoBlock);
  for (const BlockId block : function.blocks.ids()) {
    const std::span<const Occurrence> occurrences = liveness.occurrences.in(block);
    std::vector<int>& row = pressure[block];
    int live = static_cast<int>(liveness.out[block].size());
    row.assign(function.blocks[block].instructions.size() + 1, live);
    if (occurrences.empty()) continue;
    for (const ValueId value : liveness.out[block]) live_in[value] = block;
    auto next = occurrences.rbegin();
    Point point = liveness.occurrences.end_of(block);
    for (std::size_t after = row.size() - 1; after > 0; --after, point -= 2) {
      row[after] = live;
      for (; next != occurrences.rend() && next->point == point - 1; ++next)
        std::exchange(live_in[next->value], kNoBlock) == block ? --live : ++row[after];
      for (; next != occurrences.rend() && next->point == point - 2; ++next)
        live += std::exchange(live_in[next->value], block) != block ? 1 : 0;
    }
    row[0] = live;
  }
  return pressure;
}

int peak_of(const BlockMap<std::vector<int>>& pressure) {
  int peak = 0;
  for (const std::vector<int>& block : pressure) peak = std::max(peak, std::ranges::max(block));
  return peak;
}

int peak_pressure(const Function& function, const ValueFilter& tracked) {
  return peak_of(compute_pressure(function, compute_liveness(function, tracked)));
}

}  // namespace gpusim::isa
