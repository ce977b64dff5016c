#include <fmt/core.h>

#include "sim/study/sweep.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/common_options.hpp"
#include "tools/cli/compile_options.hpp"
#include "tools/cli/real_registers.hpp"
#include "tools/report/sweep_report.hpp"

namespace gpusim::cli {
namespace {

std::vector<sim::BuildOptions> read_points(const Arguments& arguments, const sim::Arch& arch, const sim::Input& input) {
  sim::BuildOptions base{read_compile_options_but_budget(arguments)};
  const std::vector<sim::RealRegisters> real = read_real_registers(arguments, input.launch.kernel);
  if (real.size() == 1) base.real_registers = real.front();

  std::vector<std::uint32_t> budgets;
  if (const std::optional<std::string> listed = arguments.text("max-regs")) {
    budgets = parse_counts(*listed, "max-regs", 1, kMostRegisters);
  } else if (real.size() > 1) {
    for (const sim::RealRegisters& registers : real) budgets.push_back(registers.vgprs);
  } else {
    budgets = sim::default_budgets(arch, input, base);
  }
  if (real.size() > 1 && real.size() != budgets.size()) {
    throw InputError(
        fmt::format("there are {} budgets but {} counts from the real compiler; give one for each budget, "
                    "or only that of the uncapped build",
                    budgets.size(), real.size()));
  }

  std::vector<sim::BuildOptions> points(budgets.size(), base);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].compile.max_regs = budgets[i];
    if (real.size() > 1) points[i].real_registers = real[i];
  }
  return points;
}

int sweep(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const sim::SimulateOptions options = read_simulation_options(arguments, console);
  if (options.mode == sim::Mode::Functional) throw InputError("a sweep compares times; --mode functional has none");
  const sim::Arch arch = read_arch(arguments);
  const sim::Input input = read_input(arguments);
  const sim::Sweep swept = sim::sweep(arch, input, read_points(arguments, arch, input), options);
  console.print(report::sweep_report(format, arch, swept));
  return 0;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "--arch A INPUT...",
          "run at several register budgets, and recommend one",
          {arch_options(), input_options(), compile_options(), real_register_options(), simulation_options(),
           output_options()},
          sweep};
}

}  // namespace gpusim::cli
