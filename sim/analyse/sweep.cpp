#include "sim/analyse/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "isa/options/budget.hpp"
#include "sim/analyse/build_points.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/shared_progress.hpp"
#include "sim/analyse/time_points.hpp"
#include "sim/run/least_budget.hpp"
#include "sim/run/role_budgets.hpp"

namespace gpusim::sim {
namespace {

std::pair<std::uint32_t, std::uint32_t> budgets_of(const SweepPoint& point) {
  return {point.options().max_regs.value_or(UINT32_MAX), point.options().max_sgprs.value_or(0)};
}

bool have_same_code(const SweepPoint& a, const SweepPoint& b) {
  return a.result && b.result && a.request.workload == b.request.workload && a.result->build.code_digest &&
         a.result->build.code_digest == b.result->build.code_digest;
}

void merge_same_code(std::vector<SweepPoint>& points) {
  std::vector<SweepPoint> distinct;
  for (SweepPoint& point : points) {
    const auto same =
        std::ranges::find_if(distinct, [&](const SweepPoint& other) { return have_same_code(point, other); });
    if (same == distinct.end()) {
      distinct.push_back(std::move(point));
      continue;
    }
    if (budgets_of(point) > budgets_of(*same)) {
      std::swap(point, *same);
      same->same_code = std::move(point.same_code);
    }
    if (budgets_of(point) != budgets_of(*same)) same->same_code.push_back(budgets_of(point).first);
  }
  points = std::move(distinct);
}

// The built-in allocator's build with no budget takes the place of the budget that gives the same result.
void merge_unbudgeted(std::vector<SweepPoint>& points) {
  const auto outcome = [](const Result& result) {
    return std::tuple(result.build.max_regs(), result.build.usage.vgprs, result.timing.wave_instructions,
                      result.timing.cycles);
  };
  const SweepPoint& first = points.at(0);
  if (first.options().max_regs || !first.result || first.result->build.code_digest) return;
  const auto own = outcome(*first.result);
  const auto same = std::ranges::find_if(points, [&](const SweepPoint& point) {
    return point.options().max_regs && point.options().role_regs == first.options().role_regs && point.result &&
           outcome(*point.result) == own;
  });
  if (same == points.end()) return;
  *same = std::move(points.front());
  points.erase(points.begin());
}

}  // namespace

double Sweep::speedup(std::size_t point, std::size_t over) const {
  return share_of(result(over).timing.cycles, result(point).timing.cycles);
}

std::vector<std::uint32_t> default_budgets(const Arch& arch, const Input& input, const BuildOptions& options) {
  if (input.vendor.has_only_machine_code) return {};
  const Build uncapped = build_at_top(arch, input, options, isa::largest_vector_budget(arch.target));
  const std::vector<isa::LeastBudget> least = least_budgets(arch, input, options, uncapped);
  const bool has_roles = !isa::role_budgets_of(uncapped.kernel()).empty();
  const isa::AllocationSummary& used = uncapped.compiled.summary;
  const int need = static_cast<int>(used.vgprs);
  std::vector<std::uint32_t> budgets;
  if (has_roles) budgets.push_back(used.vgprs);
  isa::Usage usage = uncapped.usage;
  if (uncapped.is_padded)
    std::tie(usage.vgprs, usage.agprs, usage.sgprs) = std::tuple(used.vgprs, used.agprs, used.sgprs);
  const int resident = isa::occupancy(arch.target, usage).blocks_per_sm;
  for (const isa::OccupancyStep& step : isa::occupancy_steps(arch.target, usage)) {
    if (4 * step.vector_registers < need ||
        (uncapped.is_real() && step.vector_registers < arch.target.vector.smallest_cap))
      break;
    if (has_roles && step.blocks_per_sm <= resident) continue;
    if (!least.empty() && !least.front().instruction.empty() &&
        std::cmp_less(step.vector_registers, least.front().registers)) {
      if (!has_roles && (budgets.empty() || budgets.back() > least.front().registers))
        budgets.push_back(least.front().registers);
      break;
    }
    // Between the largest budget and the step that the kernel is on, none binds, unless a cap also pads.
    if (budgets.empty() || step.blocks_per_sm >= resident || uncapped.is_padded) {
      budgets.push_back(step.vector_registers);
    }
  }
  if (budgets.empty()) budgets.push_back(uncapped.max_regs());
  return budgets;
}

std::vector<std::uint32_t> default_scalar_budgets(const Arch& arch) {
  const isa::Target& target = arch.target;
  const auto most = static_cast<std::uint32_t>(target.scalar.max_per_wave + target.scalar.reserved);
  std::vector<std::uint32_t> budgets{most};
  for (int waves = 1; waves <= target.slots.waves_per_simd; ++waves) {
    const std::optional<int> top = isa::most_scalar_registers(
        target, {.block_threads = target.wave_size * target.simds}, {.blocks_per_sm = waves});
    if (top && std::cmp_less(*top, budgets.back())) budgets.push_back(*top);
  }
  return budgets;
}

Diagnostic lack_of_room(const RunRequest& request, int blocks_per_sm, const Deadlock& deadlock) {
  const std::uint64_t blocks = request.workload->launch.grid.count();
  const std::uint64_t resident = static_cast<std::uint64_t>(request.arch->sms) * blocks_per_sm;
  if (!deadlock.polling() || blocks <= resident || !gives_budget(request.build.compile)) throw deadlock;
  return fmt::format("its blocks wait for each other, and only {} of {} are resident", resident, blocks);
}

void choose_best(Sweep& swept) {
  std::vector<std::size_t> ran;
  for (std::size_t index = 0; index < swept.points.size(); ++index) {
    if (swept.points[index].result) ran.push_back(index);
  }
  if (ran.empty()) throw InputError(swept.points.at(0).failure.value());
  std::ranges::stable_sort(ran, std::greater{}, [&](std::size_t index) { return budgets_of(swept.points[index]); });
  swept.baseline = ran.front();
  swept.best = std::ranges::min(ran, {}, [&](std::size_t index) { return swept.result(index).timing.cycles; });
}

Sweep sweep(std::vector<SweepPoint> points, unsigned threads, const Progress& progress, Losers losers) {
  std::vector<SweepPoint*> all;
  all.reserve(points.size());
  for (SweepPoint& point : points) all.push_back(&point);
  build_points(all, threads, part_of(progress, 0, 0));
  merge_same_code(points);
  time_points(points, losers, threads, progress);
  merge_unbudgeted(points);
  Sweep swept{std::move(points)};
  choose_best(swept);
  return swept;
}

}  // namespace gpusim::sim
