#include "tools/gpusim/cli/occupancy_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/words.hpp"
#include "sim/config/cluster_occupancy.hpp"
#include "sim/input/dimensions.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/run/launch_limits.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/report/occupancy_report.hpp"

namespace gpusim::cli {
namespace {

constexpr std::uint32_t kLargest = 1 << 28;

int read_block(const Arguments& arguments) {
  const std::optional<std::string> block = arguments.text("block");
  if (!block) throw InputError("--block is needed: the threads in a block, such as 256 or 32,8");
  return static_cast<int>(std::min<std::uint64_t>(sim::parse_dimensions(*block, "--block").count(), kLargest));
}

void keep_only(const std::string& wanted, std::vector<sim::ReportedKernel>& kernels) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const sim::ReportedKernel& kernel : kernels) names.push_back(plain_name(kernel.name));
  const auto is_exact = [&](const sim::ReportedKernel& kernel) { return sim::answers_to(kernel.name, wanted); };
  const bool has_exact = std::ranges::any_of(kernels, is_exact);
  std::erase_if(kernels, [&](const sim::ReportedKernel& kernel) {
    return !(has_exact ? is_exact(kernel) : sim::answers_in_any_case(kernel.name, wanted));
  });
  if (kernels.empty()) throw InputError(fmt::format("no kernel is named '{}'; {}", wanted, suggest(wanted, names)));
}

std::vector<sim::ReportedKernel> read_kernels(const Arguments& arguments, Console& console) {
  for (const char* option : {"vgprs", "agprs", "sgprs"}) {
    if (arguments.has(option)) throw InputError(fmt::format("give --{} or a compiler's report, not both", option));
  }
  std::vector<sim::ReportedKernel> kernels;
  for (const std::string& file : arguments.files())
    std::ranges::move(sim::read_compiler_report(file), std::back_inserter(kernels));
  if (const std::optional<std::string> wanted = arguments.text("kernel")) keep_only(*wanted, kernels);
  const auto is_unknown = [](const sim::ReportedKernel& kernel) { return !kernel.problem.empty(); };
  if (std::ranges::all_of(kernels, is_unknown)) throw InputError(kernels.front().problem);
  for (const sim::ReportedKernel& kernel : kernels) {
    if (is_unknown(kernel)) console.note(kernel.problem + ", so it is left out");
  }
  std::erase_if(kernels, is_unknown);
  if (std::ranges::any_of(kernels, &sim::ReportedKernel::omits_barriers))
    console.note("cuobjdump does not count named barriers, which can lower occupancy; `ptxas -v` and the cubin do");
  return kernels;
}

void note_other_target(const sim::Arch& arch, std::span<const sim::ReportedKernel> kernels, Console& console) {
  // A target may have a suffix, as sm_90a has.
  const auto other = std::ranges::find_if(kernels, [&](const sim::ReportedKernel& kernel) {
    return !kernel.target.empty() && (arch.machine_code.empty() || !kernel.target.starts_with(arch.machine_code));
  });
  if (other == kernels.end()) return;
  console.note(fmt::format("{} was compiled for {}, not for {}, where it may need other registers",
                           plain_name(other->name), other->target, arch.target.name));
}

int occupancy(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const sim::Arch arch = load_arch(read_arch_settings(arguments));
  const auto count = [&](std::string_view name, std::uint32_t most) {
    return static_cast<int>(arguments.count(name, 0, most).value_or(0));
  };
  isa::Usage usage{read_block(arguments), count("vgprs", kMostRegisters), count("agprs", kMostRegisters),
                   count("sgprs", kMostRegisters), count("shared-bytes", kLargest)};
  if (const std::optional<std::string> cluster = arguments.text("cluster")) {
    const isa::Dim3 size = sim::parse_dimensions(*cluster, "--cluster");
    sim::require_allowed_shape(arch, {.cluster = size});
    usage = sim::in_clusters(arch, usage, static_cast<int>(size.count()));
  }
  if (!arguments.files().empty()) {
    const std::vector<sim::ReportedKernel> kernels = read_kernels(arguments, console);
    note_other_target(arch, kernels, console);
    console.show(format, [&](report::Format as) { return report::occupancy_report(as, arch, usage, kernels); });
    return 0;
  }
  if (!arguments.has("vgprs")) throw InputError("--vgprs is needed, or a compiler's report such as a ptxas -v log");
  if (arguments.has("kernel")) throw InputError("--kernel chooses from a compiler's report, and none is given");
  console.show(format, [&](report::Format as) { return report::occupancy_report(as, arch, usage); });
  return 0;
}

}  // namespace

Command occupancy_command() {
  return {"occupancy",
          "--arch A --block N (--vgprs N | REPORT...)",
          "the waves that stay resident, from counts or from a compiler's report",
          {arch_options().described(),
           {"The kernel",
            {{"block", "X[,Y[,Z]]", "threads in a block"},
             {"cluster", "X[,Y[,Z]]", "blocks in a cluster"},
             {"vgprs", "N", "vector registers per thread", 0, false, "regs"},
             {"agprs", "N", "accumulation registers per thread"},
             {"sgprs", "N", "scalar registers per wave, as the compiler reports them"},
             {"shared-bytes", "N", "shared memory per block; added to what a report gives"},
             {"kernel", "NAME", "only this kernel of a report", 'k'}}},
           output_options()},
          occupancy};
}

}  // namespace gpusim::cli
