#include "sim/analyse/build_points.hpp"

#include <algorithm>

#include "isa/options/budget.hpp"
#include "sim/analyse/shared_progress.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"

namespace gpusim::sim {
namespace {

// nvcc does not know the block, so today's build may take too many registers for it.
void see_whether_todays_build_launches(SweepPoint& point) {
  const Arch& arch = *point.request.arch;
  const Input& input = point.request.workload->input;
  const Build& build = point.result.value().build;
  if (build.is_real() || gives_budget(point.options()) || !point.role_waves.empty() || input.vendor.units.empty() ||
      !sm_number(arch.machine_code))
    return;
  if (isa::most_vector_registers(arch.target, build.usage) >= isa::largest_vector_budget(arch.target)) return;
  BuildOptions unaware = point.request.build;
  unaware.ignores_block = true;
  unaware.compiler = Compiler::BuiltIn;
  Build todays = build_kernel(arch, input, unaware);
  todays.compiler = build.compiler;
  if (todays.occupancy.blocks_per_sm == 0) point.result = {std::move(todays)};
}

// Until it has run, a point's result holds only its build.
void build_point(SweepPoint& point) {
  if (point.failure) return;
  point.request.build.keeps_compiler = true;
  try {
    point.result = {build_kernel(*point.request.arch, point.request.workload->input, point.request.build)};
    see_whether_todays_build_launches(point);
  } catch (const InputError& error) {
    point.failure = error.diagnostic();
    point.result.reset();
  }
}

}  // namespace

void build_points(std::span<SweepPoint* const> points, unsigned threads, const Progress& progress) {
  for_each_task(points.size(), threads, progress,
                [&](std::size_t index, const Progress&) { build_point(*points[index]); });
  const auto own = std::ranges::find_if(points, [](const SweepPoint* point) {
    return point->result && !point->result->build.is_real() &&
           can_launch(*point->request.arch, point->result->build.usage);
  });
  if (own == points.end()) return;
  const std::string why = (*own)->result.value().build.compiler.why;
  for_each_task(points.size(), threads, part_of(progress, 1, 1), [&](std::size_t index, const Progress&) {
    SweepPoint& point = *points[index];
    if (!point.result || !point.result->build.is_real() || point.request.workload->input.vendor.lacks_virtual_code)
      return;
    point.request.build.obstacle = why;
    point.result.reset();
    build_point(point);
  });
}

}  // namespace gpusim::sim
