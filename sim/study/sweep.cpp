#include "sim/study/sweep.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "sim/study/parallel.hpp"

namespace gpusim::sim {

std::vector<std::uint32_t> default_budgets(const Arch& arch, const Input& input, BuildOptions options) {
  options.compile.max_regs = isa::largest_vector_budget(arch.target);
  const Build uncapped = build_kernel(arch, input, options);
  const int need = uncapped.usage.vgprs;
  std::vector<std::uint32_t> budgets;
  for (const isa::OccupancyStep& step : isa::occupancy_steps(arch.target, uncapped.usage)) {
    if (4 * step.vector_registers < need) break;
    // Of the budgets that do not bind, the largest stands for all.
    if (budgets.empty() || step.blocks_per_sm > uncapped.occupancy.blocks_per_sm) {
      budgets.push_back(step.vector_registers);
    }
  }
  if (budgets.empty()) budgets.push_back(uncapped.max_regs());
  return budgets;
}

Sweep sweep(const Arch& arch, const Input& input, std::span<const BuildOptions> builds,
            const SimulateOptions& options) {
  const Launch launch = resolve_launch(input.program, input.launch);
  Sweep swept{std::vector<SweepPoint>(builds.size())};
  std::vector<double> done(builds.size());
  std::mutex reporting;
  // Small budgets come last and take longest, so they start first.
  for_each_index(builds.size(), options.threads, [&](std::size_t turn) {
    const std::size_t index = builds.size() - 1 - turn;
    SimulateOptions own = options;
    own.threads = std::max<std::size_t>(1, options.threads / builds.size());
    own.progress = [&](double share) {
      const std::unique_lock lock(reporting, std::try_to_lock);
      if (!lock || !options.progress) return;
      done[index] = share;
      options.progress(std::reduce(done.begin(), done.end()) / static_cast<double>(done.size()));
    };
    SweepPoint& point = swept.points[index];
    point.options = builds[index];
    try {
      Build build = build_kernel(arch, input, point.options);
      Timing timing = simulate(arch, build, launch, own);
      point.result = {std::move(build), std::move(timing)};
    } catch (const InputError& error) {
      point.failure = error.what();
    }
    own.progress(1);
  });

  const auto fastest = std::ranges::min_element(
      swept.points, {}, [](const SweepPoint& point) { return point.result ? point.result->timing.cycles : kNever; });
  if (!fastest->result) throw InputError(fastest->failure);
  swept.best = fastest - swept.points.begin();
  return swept;
}

}  // namespace gpusim::sim
