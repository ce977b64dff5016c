#include "sim/analyse/split_points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "isa/ir/values.hpp"
#include "isa/options/budget.hpp"
#include "isa/support/error.hpp"
#include "sim/analyse/role_splits.hpp"
#include "sim/run/least_budget.hpp"
#include "sim/run/role_budgets.hpp"
#include "sim/run/role_waves.hpp"

namespace gpusim::sim {
namespace {

// Nothing if the build does not have the source's roles, or if no two of them share the block.
std::optional<std::vector<RoleShare>> find_shares(const RunRequest& request, const Build& build) {
  const Input& input = request.workload->input;
  const std::vector<std::uint32_t> written = written_role_budgets(input), built = isa::role_budgets_of(build.kernel());
  if (built.size() != written.size()) return std::nullopt;
  std::vector<RoleShare> roles;
  roles.reserve(written.size());
  for (const std::uint32_t budget : written) roles.push_back({budget});
  const auto role_with = [&](std::uint64_t budget) -> RoleShare& {
    return roles[std::ranges::find(built, budget) - built.begin()];
  };
  for (const auto& [budget, waves] : count_role_waves(request, build)) role_with(budget).waves = waves;
  if (std::ranges::count_if(roles, &RoleShare::waves) < 2) return std::nullopt;
  for (const isa::LeastBudget& least : least_budgets(*request.arch, input, request.build, build)) {
    for_each_instruction(build.kernel(), [&](const isa::Instruction& role) {
      if (!sets_budget(role) || !least.role || build.kernel().roles[*least.role] != build.kernel().roles[role.offset])
        return;
      std::uint32_t& most = role_with(role.sources[0].bits).least;
      most = std::max(most, least.registers);
    });
  }
  return roles;
}

void add_splits(SweepPoint point, const std::vector<RoleShare>& roles, std::uint32_t at_launch,
                std::vector<SweepPoint>& points) {
  Split written;
  std::uint32_t waves = 0;
  for (const RoleShare& role : roles) {
    written.push_back(role.written);
    point.role_waves.push_back(role.waves);
    waves += role.waves;
  }
  const std::vector<Split> splits = role_splits(roles, at_launch * waves);
  if (!point.options().max_regs || registers_of(roles, written) <= at_launch * waves) {
    points.push_back(point);
  } else if (splits.empty()) {
    points.emplace_back(point).failure = fmt::format("no split of {} registers gives each role its least", at_launch);
  }
  for (const Split& split : splits) {
    point.request.build.compile.role_regs = split;
    if (split != written) points.push_back(point);
  }
}

}  // namespace

std::vector<SweepPoint> with_role_splits(std::vector<SweepPoint> points) {
  if (points.empty() || points.front().failure || !points.front().options().role_regs.empty()) return points;
  const RunRequest request = points.front().request;
  const Input& input = request.workload->input;
  if (input.program.allocated || input.vendor.has_only_machine_code || written_role_budgets(input).size() < 2)
    return points;
  std::optional<std::uint32_t> largest;
  for (const SweepPoint& point : points) largest = std::max(largest, point.options().max_regs);
  std::optional<Build> build;
  std::optional<std::vector<RoleShare>> roles;
  try {
    build = build_at_top(*request.arch, input, request.build, largest);
    require_launchable(*request.arch, *build);
    roles = find_shares(request, *build);
  } catch (const InputError&) {
    return points;  // they will fail in the same way, each in its own row
  } catch (const KernelFault&) {
    return points;  // the same, unless the block only waits for others
  }
  if (!build || !roles) return points;
  const std::uint32_t todays = build->compiled.summary.vgprs;
  const bool has_todays = !points.front().options().max_regs && build->compiled.budget_origin != "--max-regs";
  std::vector<SweepPoint> split;
  for (SweepPoint& point : points) {
    const std::optional<std::uint32_t> budget = point.options().max_regs;
    if (!budget && !has_todays) {
      split.push_back(std::move(point));
    } else if (!has_todays || budget != todays) {
      const std::optional<int> most = isa::most_vector_registers(request.arch->target, build->usage);
      const auto at_launch = std::min<std::uint32_t>(budget.value_or(todays), most.value_or(0));
      add_splits(std::move(point), *roles, at_launch, split);
    }
  }
  return split;
}

}  // namespace gpusim::sim
