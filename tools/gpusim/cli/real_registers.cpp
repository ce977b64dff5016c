#include "tools/gpusim/cli/real_registers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/words.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "tools/gpusim/options/run_options.hpp"

namespace gpusim::cli {
namespace {

sim::RealRegisters registers_in(const std::string& file, const std::string& kernel) {
  std::vector<std::string> names;
  std::vector<sim::RealRegisters> found;
  for (const sim::ReportedKernel& reported : sim::read_compiler_report(file)) {
    names.push_back(plain_name(reported.name));
    if (!sim::answers_to(kernel, reported.name)) continue;
    if (!reported.problem.empty()) throw InputError(reported.problem);
    found.push_back({reported.vgprs, reported.agprs, reported.sgprs, reported.padding});
  }
  const std::string name = plain_name(kernel);
  if (found.empty()) throw InputError(fmt::format("{} says nothing of {}; {}", file, name, suggest(name, names)));
  if (std::ranges::count(found, found.front().vgprs, &sim::RealRegisters::vgprs) < std::ssize(found)) {
    throw InputError(fmt::format("{} has several builds of {}; keep one, or give --real-regs", file, name));
  }
  return found.front();
}

}  // namespace

OptionGroup real_register_options() {
  return {
      "Where gpusim cannot run the real compiler's code, its count as the budget (for a sweep: that of the uncapped "
      "build, or one for each budget)",
      {{"real-regs", "N", "the registers that it reported"},
       {"compiler-report", "FILE", "read them from a ptxas -v log, clang's remarks or an AMDGCN .s file", 0, true}}};
}

std::vector<sim::RealRegisters> read_real_registers(const Arguments& arguments, const std::string& kernel) {
  std::vector<sim::RealRegisters> all;
  if (const std::optional<std::string> counts = arguments.text("real-regs")) {
    if (arguments.has("compiler-report")) throw InputError("give --real-regs or --compiler-report, not both");
    for (const std::uint32_t count : parse_counts(*counts, "real-regs", 1, kMostRegisters)) {
      all.push_back({static_cast<int>(count)});
    }
  }
  for (const std::string& file : arguments.texts("compiler-report")) all.push_back(registers_in(file, kernel));
  return all;
}

}  // namespace gpusim::cli
