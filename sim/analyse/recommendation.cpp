#include "sim/analyse/recommendation.hpp"

#include <algorithm>
#include <utility>

#include "sim/analyse/gain_range.hpp"

namespace gpusim::sim {
namespace {

bool ties_with(const Sweep& sweep, std::size_t leader, std::size_t point) {
  return sweep.points[point].result && !sweep.beats(leader, point) && !sweep.beats(point, leader);
}

std::vector<std::size_t> rivals_of(const Sweep& sweep, std::size_t leader) {
  const auto loses = [&](std::size_t point) { return sweep.points[point].result && sweep.beats(leader, point); };
  const auto waves = [&](std::size_t point) { return sweep.result(point).build.occupancy.waves_per_sm; };
  std::vector<std::size_t> others;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (loses(point) && point != sweep.baseline && !sweep.points[point].is_stopped()) others.push_back(point);
  }
  std::vector<std::size_t> rivals;
  if (loses(sweep.baseline)) rivals.push_back(sweep.baseline);
  if (others.empty()) return rivals;
  rivals.push_back(std::ranges::min(others, {}, [&](std::size_t point) {
    return std::pair(waves(point) > waves(leader) ? waves(point) : INT32_MAX, sweep.result(point).timing.cycles);
  }));
  return rivals;
}

// Whether a kernel that took the whole cap would still have as many waves as the build.
bool keeps_waves(const Arch& arch, const Build& build, std::uint32_t cap) {
  return std::ranges::any_of(isa::occupancy_steps(arch.target, build.usage), [&](const isa::OccupancyStep& step) {
    return step.blocks_per_sm >= build.occupancy.blocks_per_sm && std::cmp_less_equal(cap, step.vector_registers);
  });
}

bool is_largest(const Arch& arch, std::uint32_t cap) {
  return std::cmp_equal(cap, isa::largest_vector_budget(arch.target));
}

bool takes_what_it_wants(const Arch& arch, const Build& build) {
  return spilled_bytes(build) == 0 &&
         (is_largest(arch, build.max_regs()) || !keeps_waves(arch, build, build.max_regs()));
}

// The largest cap that holds a compiler to the chosen point's waves, and costs neither time nor spills.
std::optional<std::size_t> pinning_point(const Arch& arch, const Sweep& sweep, std::size_t leader, std::size_t chosen) {
  const Build& own = sweep.result(chosen).build;
  if (std::ranges::count(own.occupancy.limiters, isa::Resource::Vgprs) == 0) return std::nullopt;
  std::optional<std::size_t> pin;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!ties_with(sweep, leader, point)) continue;
    const Build& build = sweep.result(point).build;
    const std::uint32_t cap = build.max_regs();
    if (build.occupancy.waves_per_sm != own.occupancy.waves_per_sm || spilled_bytes(build) > 0) continue;
    // The vendor's build with no cap is not what a cap gives, unless one was tried and gave the same code.
    const SweepPoint& tried = sweep.points[point];
    if (build.is_real() && !tried.options().max_regs && std::ranges::count(tried.same_code, cap) == 0) continue;
    if (is_largest(arch, cap) || !keeps_waves(arch, own, cap)) continue;
    if (!pin || cap > sweep.result(*pin).build.max_regs()) pin = point;
  }
  return pin;
}

bool varies_only_the_vector_budget(const Sweep& sweep) {
  return std::ranges::all_of(sweep.points, [&](const SweepPoint& point) {
    return point.constants.empty() && point.options().max_sgprs == sweep.points.front().options().max_sgprs;
  });
}

bool gains_clearly(const Sweep& sweep, std::size_t point) {
  const std::optional<GainRange> likely = likely_gain(sweep, point);
  return likely && likely->low > 1 && sweep.beats(point, sweep.baseline);
}

// The fastest point that clearly gains over today's build, or else that build.
std::size_t safest_gain(const Arch& arch, const Sweep& sweep) {
  std::vector<std::size_t> clear;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (gains_clearly(sweep, point)) clear.push_back(point);
  }
  if (clear.empty()) return sweep.baseline;
  std::ranges::stable_sort(
      clear, {}, [&](std::size_t point) { return std::pair(sweep.result(point).timing.cycles, point != sweep.best); });
  const Build& fastest = sweep.result(clear.front()).build;
  if (!fastest.is_real() || !is_largest(arch, fastest.max_regs())) return clear.front();
  // The largest cap does not fix the occupancy; a tie with the same blocks does.
  const auto twin = std::find_if(clear.begin() + 1, clear.end(), [&](std::size_t point) {
    const Build& build = sweep.result(point).build;
    return ties_with(sweep, clear.front(), point) && spilled_bytes(build) == 0 &&
           build.occupancy.blocks_per_sm == fastest.occupancy.blocks_per_sm;
  });
  return twin == clear.end() ? clear.front() : *twin;
}

void find_ties(const Sweep& sweep, std::size_t leader, Recommendation& recommended) {
  const bool spills = spilled_bytes(sweep.result(recommended.point).build) > 0;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (point == recommended.point || !ties_with(sweep, leader, point)) continue;
    recommended.ties.push_back(point);
    if (spills && !recommended.safer_tie && spilled_bytes(sweep.result(point).build) == 0)
      recommended.safer_tie = point;
  }
}

}  // namespace

bool fills_the_gpu(const Arch& arch, const Result& result) {
  return result.timing.grid.count() >= static_cast<std::uint64_t>(arch.sms) * result.build.occupancy.blocks_per_sm;
}

Recommendation recommend(const Arch& arch, const Sweep& sweep) {
  const bool only_budgets = varies_only_the_vector_budget(sweep);
  const bool has_uncapped = only_budgets && !sweep.points[sweep.baseline].options().max_regs;
  const std::size_t chosen = has_uncapped ? safest_gain(arch, sweep) : sweep.best;
  const bool keeps = has_uncapped && chosen == sweep.baseline;
  const bool is_challenged = !ties_with(sweep, sweep.best, chosen);
  const std::size_t leader = is_challenged ? chosen : sweep.best;
  const Result& result = sweep.result(chosen);
  // The vendor's compiler has been asked, so nothing needs to be guarded against what it might want.
  const bool is_real = result.build.is_real();
  // Roles take all that the launch has, so their budgets can be neither loosened nor pinned.
  const bool splits =
      std::ranges::any_of(sweep.points, [](const SweepPoint& point) { return !point.options().role_regs.empty(); });
  const bool loosens = only_budgets && !splits && !is_real && !keeps && takes_what_it_wants(arch, result.build);

  Recommendation recommended{.action = keeps     ? Action::Keep
                                       : loosens ? Action::Loosen
                                                 : Action::Use,
                             .point = chosen,
                             .rivals = rivals_of(sweep, leader)};
  if (is_challenged) recommended.challenger = sweep.best;
  find_ties(sweep, leader, recommended);
  const bool is_worth_pinning = sweep.offers_pin || (!is_real && fills_the_gpu(arch, result));
  const bool may_pin = loosens || (keeps && !splits && !is_challenged && is_worth_pinning);
  if (const std::optional<std::size_t> pin = may_pin ? pinning_point(arch, sweep, leader, chosen) : std::nullopt) {
    recommended.setting = pin;
    recommended.cap = sweep.result(*pin).build.max_regs();
    recommended.cap_only_pins = true;
  } else if (!loosens || has_uncapped || is_largest(arch, result.build.max_regs())) {
    recommended.setting = chosen;
    if (sweep.points[chosen].options().max_regs) recommended.cap = result.build.max_regs();
  }
  return recommended;
}

}  // namespace gpusim::sim
