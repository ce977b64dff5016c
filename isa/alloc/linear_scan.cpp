#include "isa/alloc/linear_scan.hpp"

#include <set>
#include <tuple>

#include "isa/alloc/lifetimes.hpp"

namespace gpusim::isa {

ValueMap<bool> linear_scan_spills(const Function& function, const Stage& stage) {
  const Lifetimes lifetimes = compute_lifetimes(function, in_bank(function, stage.bank));
  std::vector<std::tuple<Point, Point, ValueId>> intervals;
  for (std::uint32_t index = 0; index < function.values.size(); ++index) {
    const Lifetime& lifetime = lifetimes.of[ValueId{index}];
    if (!lifetime.empty()) intervals.emplace_back(lifetime.front().from, lifetime.back().to, ValueId{index});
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

}  // namespace gpusim::isa
