#include "isa/alloc/whole_spills.hpp"

#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "isa/alloc/supplied_spills.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/support/range_max.hpp"

namespace gpusim::isa {
namespace {

// Relative to a reload.
constexpr double kRecomputingCost = 0.25;
// In points. Spilling gains nothing over a shorter span, since a reload would keep the register as long.
constexpr Point kShortestSpan = 8;

using Candidate = CheapestSpills::Candidate;

// By point. The registers that a role lacks count as taken.
std::vector<int> pressure_by_point(const Function& function, const Stage& stage, const SpillFacts& facts) {
  std::vector<int> live;
  live.reserve(2 * facts.liveness.occurrences.outlines().size());
  for (const BlockId block : function.blocks.ids()) {
    const std::span<const Outline> outlines = facts.liveness.occurrences.outlines(block);
    const std::span<const int> pressure = facts.pressure[block];
    int limit = stage.limit_at(block);
    for (std::size_t at = 0; at < outlines.size(); ++at) {
      if (outlines[at].may_take_registers) limit = stage.limit_after(function.blocks[block].instructions[at], limit);
      live.push_back(pressure[at] + stage.limit - limit);
      live.push_back(pressure[at + 1] + stage.limit - limit);
    }
  }
  return live;
}

class SpillRanker {
 public:
  SpillRanker(const Function& function, const Stage& stage, const SpillFacts& facts, const EvictionRules& rules,
              const ValueMap<Lifetime>& lifetimes)
      : function_(function),
        pinned_(rules.pinned),
        lifetimes_(lifetimes),
        costs_(function),
        references_(function),
        tuple_of_(function, kNoValue) {
    for (const BlockId block : function.blocks.ids()) {
      const double frequency = stage.mechanisms.loop_weights ? facts.loops.frequency(block) : 1;
      for (const Occurrence occurrence : facts.liveness.occurrences.in(block)) {
        const double recomputing = occurrence.is_write() ? 0 : kRecomputingCost;
        costs_[occurrence.value] += frequency * (rules.recomputable[occurrence.value] ? recomputing : 1);
        references_[occurrence.value].push_back(occurrence.point);
      }
    }
    if (!has_wgmma(facts.liveness.occurrences)) return;
    for_each_instruction(function, [&](const Instruction& product) {
      if (is_wgmma(product.opcode))
        for_each_written(product, [&](ValueId value) { tuple_of_[value] = product.results[0].value(); });
    });
  }

  // A value's degree in the interference graph is taken as the pressure summed over its gaps.
  std::vector<Candidate> rank(const std::vector<int>& live) const {
    std::vector<double> pressure_before{0};
    for (const int count : live) pressure_before.push_back(pressure_before.back() + count);
    std::vector<Candidate> candidates;
    const auto precedes = [](std::span<const Point> a, std::span<const Point> b) {
      return std::ranges::lexicographical_compare(a, b);
    };
    std::map<std::span<const Point>, std::size_t, decltype(precedes)> by_references;
    for (const ValueId value : value_ids(function_)) {
      Lifetime gaps = gaps_of(value);
      if (gaps.empty() || pinned_[value]) continue;
      const ValueId leader = tuple_of_[value] == kNoValue ? value : tuple_of_[value];
      const auto [entry, is_new] = by_references.try_emplace(references_[leader], candidates.size());
      if (!is_new) {
        candidates[entry->second].values.push_back(value);
        continue;
      }
      double degree = 0;
      for (const Span& gap : gaps) degree += pressure_before[gap.to] - pressure_before[gap.from];
      candidates.push_back({{value}, std::move(gaps), costs_[value] / degree});
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::cost_per_degree);
    return candidates;
  }

 private:
  Lifetime gaps_of(ValueId value) const {
    Lifetime gaps;
    const auto add = [&](Point from, Point to) {
      if (to > from + kShortestSpan) gaps.push_back({from, to});
    };
    auto next = references_[value].begin();
    for (const Span& span : lifetimes_[value]) {
      Point from = span.from;
      for (; next != references_[value].end() && *next < span.to; ++next)
        add(std::exchange(from, std::max(from, *next + 1)), *next);
      add(from, span.to);
    }
    return gaps;
  }

  const Function& function_;
  const ValueMap<bool>& pinned_;
  const ValueMap<Lifetime>& lifetimes_;
  FixedValueMap<double> costs_;
  ValueMap<SmallVector<Point, 4>> references_;
  FixedValueMap<ValueId> tuple_of_;  // the first of a wgmma's accumulators
};

// By their ends.
using ActiveIntervals = std::set<std::pair<Point, ValueId>>;

ActiveIntervals::const_iterator interval_to_spill(const ActiveIntervals& active, const ValueMap<bool>& pinned,
                                                  const SuppliedSpills* supplied, Point at, int limit) {
  std::vector<ActiveIntervals::const_iterator> intervals;
  std::vector<SpillCandidate> shown;
  for (auto one = active.end(); one != active.begin();) {
    if (pinned[(--one)->second]) continue;
    if (supplied == nullptr) return one;
    intervals.push_back(one);
    shown.push_back(supplied->describe_range({&one->second, 1}, at));
  }
  return intervals.empty() ? active.end() : intervals[supplied->choose_range(shown, 0, at, limit)];
}

bool exceeds(const Candidate& candidate, const RangeMax& live, int most) {
  return std::ranges::any_of(candidate.gaps, [&](const Span& gap) {
    return live.max(static_cast<int>(gap.from), static_cast<int>(gap.to)) > most;
  });
}

Point most_crowded_point(const Candidate& candidate, const RangeMax& live) {
  const auto most_in = [&](const Span& span) {
    return live.max(static_cast<int>(span.from), static_cast<int>(span.to));
  };
  Span span = std::ranges::max(candidate.gaps, {}, most_in);
  const int peak = most_in(span);
  while (span.to - span.from > 1) {
    const Point middle = span.from + (span.to - span.from) / 2;
    (most_in({span.from, middle}) == peak ? span.to : span.from) = middle;
  }
  return span.from;
}

// The candidates need not share a point, so each is seen from where its spill would help most.
std::ptrdiff_t ask_for_range(const SuppliedSpills& supplied, const std::deque<const Candidate*>& open,
                             const RangeMax& live, int limit) {
  std::vector<SpillCandidate> shown;
  shown.reserve(open.size());
  Point worst = most_crowded_point(*open.front(), live);
  const auto live_at = [&](Point point) { return live.max(static_cast<int>(point), static_cast<int>(point) + 1); };
  for (const Candidate* candidate : open) {
    const Point at = most_crowded_point(*candidate, live);
    if (live_at(at) > live_at(worst)) worst = at;
    shown.push_back(supplied.describe_range({candidate->values.data(), candidate->values.size()}, at));
  }
  return static_cast<std::ptrdiff_t>(supplied.choose_range(shown, 0, worst, limit));
}

}  // namespace

ValueMap<bool> linear_scan_spills(const Function& function, const SpillFacts& facts, int limit,
                                  const ValueMap<bool>& pinned) {
  const ValueMap<Lifetime> lifetimes = lifetimes_of(function, facts.liveness);
  std::vector<std::tuple<Point, Point, ValueId>> intervals;
  for (const ValueId value : value_ids(function)) {
    const Lifetime& lifetime = lifetimes[value];
    if (!lifetime.empty()) intervals.emplace_back(lifetime.front().from, lifetime.back().to, value);
  }
  std::ranges::sort(intervals);
  ValueMap<bool> spilled(function);
  ActiveIntervals active;
  for (const auto& [from, to, value] : intervals) {
    while (!active.empty() && active.begin()->first <= from) active.erase(active.begin());
    active.emplace(to, value);
    if (std::ssize(active) <= limit) continue;
    if (const auto victim = interval_to_spill(active, pinned, facts.supplied, from, limit); victim != active.end())
      spilled[active.extract(victim).value().second] = true;
  }
  return spilled;
}

CheapestSpills::CheapestSpills(const Function& function, const Stage& stage, const SpillFacts& facts,
                               const EvictionRules& rules, const ValueMap<Lifetime>& lifetimes)
    : function_(function),
      supplied_(facts.supplied),
      live_(pressure_by_point(function, stage, facts)),
      ranked_(SpillRanker(function, stage, facts, rules, lifetimes).rank(live_)) {}

ValueMap<bool> CheapestSpills::to_fit(int limit) const {
  ValueMap<bool> spilled(function_);
  RangeMax left(live_);
  const auto set_spilled = [&](const Candidate& candidate, bool is_spilled) {
    const auto words = static_cast<int>(candidate.values.size());
    for (const Span& gap : candidate.gaps)
      left.add(static_cast<int>(gap.from), static_cast<int>(gap.to), is_spilled ? -words : words);
    for (const ValueId value : candidate.values) spilled[value] = is_spilled;
  };
  // Those that may still help, from the cheapest. Spills only lower the pressure, so one that cannot never will.
  std::deque<const Candidate*> open;
  for (const Candidate& candidate : ranked_) open.push_back(&candidate);
  const auto is_useless = [&](const Candidate* candidate) { return !exceeds(*candidate, left, limit); };
  std::vector<const Candidate*> chosen;
  while (left.max() > limit) {
    if (supplied_ != nullptr) std::erase_if(open, is_useless);
    while (!open.empty() && is_useless(open.front())) open.pop_front();
    if (open.empty()) break;
    const auto next = open.begin() + (supplied_ != nullptr ? ask_for_range(*supplied_, open, left, limit) : 0);
    set_spilled(*chosen.emplace_back(*next), true);
    open.erase(next);
  }
  // Briggs's optimism: a value keeps its register after all if later spills have made room for it.
  for (; !chosen.empty(); chosen.pop_back()) {
    const Candidate& last = *chosen.back();
    if (!exceeds(last, left, limit - static_cast<int>(last.values.size()))) set_spilled(last, false);
  }
  return spilled;
}

}  // namespace gpusim::isa
