#include "sim/analyse/recommendation.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::sim {
namespace {

bool is_among_fastest(const Sweep& sweep, std::size_t point) {
  return sweep.points[point].result && (point == sweep.best || sweep.ties(point));
}

std::vector<std::size_t> rivals_of(const Sweep& sweep) {
  const auto loses = [&](std::size_t point) { return sweep.points[point].result && !is_among_fastest(sweep, point); };
  const auto waves = [&](std::size_t point) { return sweep.result(point).build.occupancy.waves_per_sm; };
  std::vector<std::size_t> others;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (loses(point) && point != sweep.baseline) others.push_back(point);
  }
  std::vector<std::size_t> rivals;
  if (loses(sweep.baseline)) rivals.push_back(sweep.baseline);
  if (others.empty()) return rivals;
  rivals.push_back(std::ranges::min(others, {}, [&](std::size_t point) {
    return std::pair(waves(point) > waves(sweep.best) ? waves(point) : INT32_MAX, sweep.result(point).timing.cycles);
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
std::optional<std::size_t> pinning_point(const Arch& arch, const Sweep& sweep, std::size_t chosen) {
  const Build& own = sweep.result(chosen).build;
  if (std::ranges::count(own.occupancy.limiters, isa::Resource::Vgprs) == 0) return std::nullopt;
  std::optional<std::size_t> pin;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!is_among_fastest(sweep, point)) continue;
    const Build& build = sweep.result(point).build;
    const std::uint32_t cap = build.max_regs();
    if (build.occupancy.waves_per_sm != own.occupancy.waves_per_sm || spilled_bytes(build) > 0) continue;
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

void find_ties(const Sweep& sweep, Recommendation& recommended) {
  const bool spills = spilled_bytes(sweep.result(recommended.point).build) > 0;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (point == recommended.point || !is_among_fastest(sweep, point)) continue;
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
  const bool keeps = has_uncapped && is_among_fastest(sweep, sweep.baseline);
  const std::size_t chosen = keeps ? sweep.baseline : sweep.best;
  const Result& result = sweep.result(chosen);
  // The vendor's compiler has been asked, so nothing needs to be guarded against what it might want.
  const bool is_real = result.build.is_real();
  const bool loosens = only_budgets && !is_real && !keeps && takes_what_it_wants(arch, result.build);

  Recommendation recommended{.action = keeps     ? Action::Keep
                                       : loosens ? Action::Loosen
                                                 : Action::Use,
                             .point = chosen,
                             .rivals = rivals_of(sweep)};
  find_ties(sweep, recommended);
  const bool may_pin = loosens || (keeps && !is_real && fills_the_gpu(arch, result));
  if (const std::optional<std::size_t> pin = may_pin ? pinning_point(arch, sweep, chosen) : std::nullopt) {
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
