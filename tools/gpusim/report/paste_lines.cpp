#include "tools/gpusim/report/paste_lines.hpp"

#include <fmt/format.h>

#include "sim/run/real_build.hpp"

namespace gpusim::report {
namespace {

// The least goal for which a compiler arrives at exactly this budget, if there is one.
std::optional<int> goal_for(const isa::Target& target, int threads, int isa::OccupancyGoal::*field, int budget) {
  for (isa::OccupancyGoal goal{1, 0};
       const std::optional<int> most = isa::most_vector_registers(target, {.block_threads = threads}, goal);
       ++(goal.*field)) {
    if (*most == budget) return std::max(1, goal.*field);
    if (*most < budget) break;
  }
  return std::nullopt;
}

// A kernel's own launch bounds override the flag, and nvcc refuses __maxnreg__ beside them.
std::vector<PasteLine> nvidia_lines(const isa::Target& target, int threads, int budget, const isa::Directives& own) {
  const std::optional<int> blocks = goal_for(target, threads, &isa::OccupancyGoal::blocks_per_sm, budget);
  std::vector<PasteLine> lines;
  if (blocks) lines.push_back({"CUDA", fmt::format("__launch_bounds__({}, {})", threads, *blocks)});
  if (!blocks)
    lines.push_back(
        {own.max_threads ? "CUDA, in place of __launch_bounds__" : "CUDA", fmt::format("__maxnreg__({})", budget)});
  if (!own.max_threads && !own.max_regs) lines.push_back({"nvcc", fmt::format("-maxrregcount={}", budget)});
  lines.push_back({"Triton", fmt::format("maxnreg={}", budget)});
  return lines;
}

std::vector<PasteLine> amd_lines(const isa::Target& target, const sim::Build& build, int budget) {
  const int threads = build.usage.block_threads;
  const std::optional<int> waves =
      goal_for(target, target.wave_size * target.simds, &isa::OccupancyGoal::waves_per_simd, budget);
  // LLVM doubles amdgpu_num_vgpr where AGPRs share the file.
  const int asked = target.vector.agpr_file == isa::AgprFile::Unified ? budget / 2 : budget;
  const std::string attribute =
      waves ? fmt::format("amdgpu_waves_per_eu({})", *waves) : fmt::format("amdgpu_num_vgpr({})", asked);
  std::vector<PasteLine> lines{{"HIP", fmt::format("__launch_bounds__({}) __attribute__(({}))", threads, attribute)}};
  // Triton's figure is the most as well as the least, so it would pad a kernel that has more waves.
  const int has = build.occupancy.compiler_waves_per_simd.value_or(build.occupancy.waves_per_simd);
  if (waves && *waves >= has) lines.push_back({"Triton", fmt::format("waves_per_eu={}", *waves)});
  return lines;
}

}  // namespace

std::vector<PasteLine> paste_lines(const sim::Arch& arch, const sim::SweepPoint& point,
                                   std::optional<std::uint32_t> cap) {
  const sim::Build& build = point.result.value().build;
  const isa::CompileOptions& options = point.options();
  const bool is_amd = arch.vocabulary == sim::Vocabulary::Amd;
  std::vector<PasteLine> lines;
  if (cap && build.is_real()) {
    for (const auto& [tool, text] :
         sim::spellings_of_cap(arch, point.request.workload->input, build, *cap, point.request.simulation.threads))
      lines.push_back({tool, text});
  } else if (cap) {
    const int threads = build.usage.block_threads, budget = static_cast<int>(*cap);
    lines = is_amd ? amd_lines(arch.target, build, budget)
                   : nvidia_lines(arch.target, threads, budget, build.kernel().directives);
  }
  if (build.compiled.summary.shared_spill_bytes > 0 && !build.kernel().directives.spill_to_shared && !build.is_real()) {
    // Only CUDA can ask for that, and its pragma needs launch bounds.
    std::erase_if(lines, [](const PasteLine& line) { return !line.tool.starts_with("CUDA"); });
    if (!is_amd) lines.push_back({"CUDA, first in the body", R"(asm volatile(".pragma \"enable_smem_spilling\";");)"});
  }
  if (options.max_sgprs && is_amd)
    lines.push_back({"HIP", fmt::format("__attribute__((amdgpu_num_sgpr({})))", *options.max_sgprs)});
  for (const auto& [name, value] : point.constants) lines.push_back({"constant", fmt::format("-D{}={}", name, value)});
  return lines;
}

}  // namespace gpusim::report
