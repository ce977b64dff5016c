#include "isa/alloc/whole_spills.hpp"

#include <map>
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

// Values that are written and read by the same instructions, such as the halves of a pair, are spilled together.
struct Candidate {
  std::vector<ValueId> values;
  Lifetime gaps;  // between its reads and writes, where a spill frees its registers
  double cost_per_degree = 0;
};

class SpillChooser {
 public:
  SpillChooser(const Function& function, const Stage& stage, const ValueMap<bool>& recomputable,
               const ValueMap<bool>& pinned)
      : function_(function),
        pinned_(pinned),
        lifetimes_(compute_lifetimes(function, in_bank(function, stage.bank))),
        limit_(stage.limit),
        costs_(function),
        references_(function),
        tuple_of_(function, kNoValue) {
    measure(stage, recomputable);
  }

  ValueMap<bool> run() {
    const std::vector<Candidate> ranked = rank();
    RangeMax left(live_);
    const auto exceeds = [&](const Candidate& candidate, int limit) {
      return std::ranges::any_of(candidate.gaps, [&](const Span& gap) {
        return left.max(static_cast<int>(gap.from), static_cast<int>(gap.to)) > limit;
      });
    };
    ValueMap<bool> spilled(function_);
    const auto set_spilled = [&](const Candidate& candidate, bool is_spilled) {
      const auto words = static_cast<int>(candidate.values.size());
      for (const Span& gap : candidate.gaps)
        left.add(static_cast<int>(gap.from), static_cast<int>(gap.to), is_spilled ? -words : words);
      for (const ValueId value : candidate.values) spilled[value] = is_spilled;
    };
    for (const Candidate& candidate : ranked) {
      if (exceeds(candidate, limit_)) set_spilled(candidate, true);
    }
    // Briggs's optimism: a value keeps its register after all if later spills have made room for it.
    for (auto last = ranked.rbegin(); last != ranked.rend(); ++last) {
      if (spilled[last->values[0]] && !exceeds(*last, limit_ - static_cast<int>(last->values.size())))
        set_spilled(*last, false);
    }
    return spilled;
  }

 private:
  void measure(const Stage& stage, const ValueMap<bool>& recomputable) {
    const Loops loops(function_);
    const BlockMap<std::vector<int>> pressure = stage.pressure(function_, lifetimes_.liveness);
    for (const BlockId block : function_.blocks.ids()) {
      const double frequency = stage.mechanisms.loop_weights ? loops.frequency(block) : 1;
      std::size_t at = 0;
      int limit = stage.limit_at(block);
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        const auto point = static_cast<Point>(live_.size());
        if (is_wgmma(instruction.opcode))
          for_each_written(instruction, [&](ValueId value) { tuple_of_[value] = instruction.results[0].value(); });
        for_each_read(instruction, [&](ValueId value) {
          costs_[value] += frequency * (recomputable[value] ? kRecomputingCost : 1);
          references_[value].push_back(point);
        });
        for_each_written(instruction, [&](ValueId value) {
          costs_[value] += recomputable[value] ? 0 : frequency;
          references_[value].push_back(point + 1);
        });
        // The registers that a role lacks count as taken.
        limit = stage.limit_after(instruction, limit);
        live_.insert(live_.end(), {pressure[block][at] + limit_ - limit, pressure[block][at + 1] + limit_ - limit});
        ++at;
      }
    }
  }

  Lifetime gaps_of(ValueId value) const {
    Lifetime gaps;
    const auto add = [&](Point from, Point to) {
      if (to > from + kShortestSpan) gaps.push_back({from, to});
    };
    auto next = references_[value].begin();
    for (const Span& span : lifetimes_.of[value]) {
      Point from = span.from;
      for (; next != references_[value].end() && *next < span.to; ++next)
        add(std::exchange(from, std::max(from, *next + 1)), *next);
      add(from, span.to);
    }
    return gaps;
  }

  // A value's degree in the interference graph is taken as the pressure summed over its gaps.
  std::vector<Candidate> rank() const {
    std::vector<double> pressure_before{0};
    for (const int count : live_) pressure_before.push_back(pressure_before.back() + count);
    std::vector<Candidate> candidates;
    std::map<std::vector<Point>, std::size_t> by_references;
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

  const Function& function_;
  const ValueMap<bool>& pinned_;
  const Lifetimes lifetimes_;
  int limit_;
  ValueMap<double> costs_;
  ValueMap<std::vector<Point>> references_;
  ValueMap<ValueId> tuple_of_;  // the first of a wgmma's accumulators
  std::vector<int> live_;       // by point
};

}  // namespace

ValueMap<bool> linear_scan_spills(const Function& function, const Stage& stage, const ValueMap<bool>& pinned) {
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
    if (std::ssize(active) <= stage.limit) continue;
    const auto last =
        std::find_if(active.rbegin(), active.rend(), [&](const auto& one) { return !pinned[one.second]; });
    if (last != active.rend()) spilled[active.extract(std::prev(last.base())).value().second] = true;
  }
  return spilled;
}

ValueMap<bool> cheapest_spills(const Function& function, const Stage& stage, const ValueMap<bool>& recomputable,
                               const ValueMap<bool>& pinned) {
  return SpillChooser(function, stage, recomputable, pinned).run();
}

}  // namespace gpusim::isa
