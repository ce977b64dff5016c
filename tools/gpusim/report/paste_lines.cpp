#include "tools/gpusim/report/paste_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/ir/values.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/run/amd_build.hpp"
#include "sim/run/real_build.hpp"
#include "sim/run/role_budgets.hpp"

namespace gpusim::report {
namespace {

// A kernel's own launch bounds override the flag, and nvcc refuses __maxnreg__ beside them.
std::vector<PasteLine> nvidia_lines(const isa::Target& target, int threads, int budget, const isa::Directives& own) {
  const std::optional<int> blocks = isa::least_goal_for(target, threads, &isa::OccupancyGoal::blocks_per_sm, budget);
  std::vector<PasteLine> lines;
  if (blocks) lines.push_back({"CUDA", fmt::format("__launch_bounds__({}, {})", threads, *blocks)});
  if (!blocks)
    lines.push_back(
        {own.max_threads ? "CUDA, in place of __launch_bounds__" : "CUDA", fmt::format("__maxnreg__({})", budget)});
  if (!own.max_threads && !own.max_regs) lines.push_back({"nvcc", fmt::format("-maxrregcount={}", budget)});
  lines.push_back({"Triton", fmt::format("maxnreg={}", budget)});
  return lines;
}

std::vector<PasteLine> amd_lines(const isa::Target& target, const sim::VendorInput& vendor, const sim::Build& build,
                                 int budget) {
  const sim::AmdCap cap = sim::amd_cap_for(target, build.usage.block_threads, budget);
  if (vendor.is_hip_for_amd) return {{"HIP", cap.as_hip()}};
  std::vector<PasteLine> lines;
  if (!vendor.is_for_amd()) lines.push_back({"HIP", cap.as_hip()});
  // Triton's figure is the most as well as the least, so it would pad a kernel that has more waves.
  const int has = build.occupancy.compiler_waves_per_simd.value_or(build.occupancy.waves_per_simd);
  if (!cap.num_vgpr && (cap.waves >= has || build.is_real()))
    lines.push_back({"Triton", fmt::format("waves_per_eu={}", cap.waves)});
  return lines;
}

void add_role_lines(const sim::Arch& arch, const sim::SweepPoint& point, std::vector<PasteLine>& lines) {
  const sim::Input& input = point.request.workload->input;
  const isa::Function& kernel = sim::choose_kernel(input.program, input.launch.kernel);
  for (const auto& entry : sim::role_counts(arch, input, point.options())) {
    const std::uint32_t written = entry.first;
    const sim::RoleCount& count = entry.second;
    for_each_instruction(kernel, [&](const isa::Instruction& role) {
      if (!sets_budget(role) || role.sources[0].bits != written) return;
      const std::string& name = kernel.roles[role.offset];
      PasteLine line{".isa", fmt::format("role \"{}\", {}", name, count.registers)};
      bool changes = count.registers != written;
      if (!input.vendor.units.empty()) {
        // PTX's roles are named "up to N" and "down to N".
        const bool rose = name.starts_with("up"), rises = count.rises.value_or(rose);
        line = {fmt::format("PTX, in place of {}", written),
                fmt::format("setmaxnreg.{}.sync.aligned.u32 {};", rises ? "inc" : "dec", count.registers)};
        changes |= rises != rose;
      }
      const auto is_same = [&](const PasteLine& other) { return other.tool == line.tool && other.text == line.text; };
      if (changes && std::ranges::none_of(lines, is_same)) lines.push_back(std::move(line));
    });
  }
}

}  // namespace

std::vector<PasteLine> paste_lines(const sim::Arch& arch, const sim::SweepPoint& point,
                                   std::optional<std::uint32_t> cap) {
  const sim::Build& build = point.result.value().build;
  const isa::CompileOptions& options = point.options();
  const bool is_amd = arch.vocabulary == sim::Vocabulary::Amd;
  std::vector<PasteLine> lines;
  if (build.is_what_if) return lines;
  if (cap && build.is_real() && !is_amd) {
    const sim::Input input = sim::with_role_budgets(arch, point.request.workload->input, options);
    for (const auto& [tool, text] : sim::spellings_of_cap(arch, input, build, *cap, point.request.simulation.threads))
      lines.push_back({tool, text});
  } else if (cap) {
    const int threads = build.usage.block_threads, budget = static_cast<int>(*cap);
    lines = is_amd ? amd_lines(arch.target, point.request.workload->input.vendor, build, budget)
                   : nvidia_lines(arch.target, threads, budget, build.kernel().directives);
  }
  if (build.compiled.summary.shared_spill_bytes > 0 && !build.kernel().directives.spill_to_shared && !build.is_real()) {
    // Only CUDA can ask for that, and its pragma needs launch bounds.
    std::erase_if(lines, [](const PasteLine& line) { return !line.tool.starts_with("CUDA"); });
    if (!is_amd) lines.push_back({"CUDA, first in the body", R"(asm volatile(".pragma \"enable_smem_spilling\";");)"});
  }
  if (!options.role_regs.empty()) add_role_lines(arch, point, lines);
  if (options.max_sgprs && is_amd)
    lines.push_back({"HIP", fmt::format("__attribute__((amdgpu_num_sgpr({})))", *options.max_sgprs)});
  for (const auto& [name, value] : point.constants) lines.push_back({"constant", fmt::format("-D{}={}", name, value)});
  return lines;
}

}  // namespace gpusim::report
