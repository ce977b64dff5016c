#include "isa/alloc/whole_spills.hpp"

#include <set>
#include <tuple>

#include "isa/alloc/lifetimes.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/support/range_max.hpp"

namespace gpusim::isa {
namespace {

// Relative to a reload.
constexpr double kRecomputingCost = 0.25;
// In points. Spilling gains nothing over a shorter span, since a reload would keep the register as long.
constexpr Point kShortestSpan = 8;

}  // namespace

ValueMap<bool> linear_scan_spills(const Function& function, const Stage& stage) {
  const Lifetimes lifetimes = compute_lifetimes(function, in_bank(function, stage.bank));
  std::vector<std::tuple<Point, Point, ValueId>> intervals;
  for (const ValueId value : value_ids(function)) {
    const Lifetime& lifetime = lifetimes.of[value];
    if (!lifetime.empty()) intervals.emplace_back(lifetime.front().from, lifetime.back().to, value);
  }
  std::ranges::sort(intervals);
  ValueMap<bool> spilled(function);
  std::set<std::pair<Point, ValueId>> active;
  for (const auto& [from, to, value] : intervals) {
    while (!active.empty() && active.begin()->first <= from) active.erase(active.begin());
    active.emplace(to, value);
    if (std::ssize(active) > stage.limit) spilled[active.extract(std::prev(active.end())).value().second] = true;
  }
  return spilled;
}

ValueMap<bool> cheapest_spills(const Function& function, const Stage& stage, int limit,
                               const ValueMap<bool>& recomputable) {
  const ValueFilter tracked = in_bank(function, stage.bank);
  const Lifetimes lifetimes = compute_lifetimes(function, tracked);
  const Loops loops(function);
  ValueMap<double> costs(function);
  std::vector<int> live;
  std::vector<double> over_limit{0};  // points over the limit, up to each
  const BlockMap<std::vector<int>> pressure = compute_pressure(function, lifetimes.liveness, tracked);
  for (const BlockId block : function.blocks.ids()) {
    const double frequency = stage.mechanisms.loop_weights ? loops.frequency(block) : 1;
    std::size_t at = 0;
    for (const Instruction& instruction : function.blocks[block].instructions) {
      for_each_read(instruction,
                    [&](ValueId value) { costs[value] += frequency * (recomputable[value] ? kRecomputingCost : 1); });
      for_each_written(instruction, [&](ValueId value) { costs[value] += recomputable[value] ? 0 : frequency; });
      for (const int count : {pressure[block][at], pressure[block][at + 1]})
        over_limit.push_back(over_limit.back() + (live.emplace_back(count) > limit ? 1 : 0));
      ++at;
    }
  }
  std::vector<std::pair<double, ValueId>> ranked;
  for (const ValueId value : value_ids(function)) {
    double relief = 0;
    for (const Span& span : lifetimes.of[value])
      relief += span.to - span.from > kShortestSpan ? over_limit[span.to] - over_limit[span.from] : 0;
    if (relief != 0) ranked.emplace_back(costs[value] / relief, value);
  }
  std::ranges::sort(ranked);
  RangeMax left(live);
  ValueMap<bool> spilled(function);
  for (const auto& [cost, value] : ranked) {
    const Lifetime& lifetime = lifetimes.of[value];
    spilled[value] = std::ranges::any_of(lifetime, [&](const Span& span) {
      return left.max(static_cast<int>(span.from), static_cast<int>(span.to)) > limit;
    });
    if (!spilled[value]) continue;
    for (const Span& span : lifetime) left.add(static_cast<int>(span.from), static_cast<int>(span.to), -1);
  }
  return spilled;
}

}  // namespace gpusim::isa
