#include <fmt/format.h>

#include "tools/gpusim/cli/command.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/compile_options.hpp"
#include "tools/gpusim/cli/explainer.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/cli/pictures.hpp"
#include "tools/gpusim/cli/real_registers.hpp"
#include "tools/gpusim/report/kernel_report.hpp"

namespace gpusim::cli {
namespace {

std::vector<sim::Dump> read_dumps(const Arguments& arguments) {
  std::vector<sim::Dump> dumps;
  for (const std::string& dump : arguments.texts("dump")) {
    const auto [buffer, file] = split_assignment(dump, "dump", "BUFFER=FILE.npy");
    dumps.push_back({buffer, file});
  }
  return dumps;
}

sim::BuildOptions read_build_options(const Arguments& arguments, const sim::Input& input) {
  sim::BuildOptions options{read_compile_options(arguments)};
  const std::vector<sim::RealRegisters> real = read_real_registers(arguments, input.launch.kernel);
  if (real.size() > 1) throw InputError("`run` takes one register count from the real compiler; `sweep` takes several");
  if (!real.empty()) options.real_registers = real.front();
  return options;
}

int run(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const std::vector<report::Limit> limits = read_limits(arguments);
  sim::SimulateOptions options = read_simulation_options(arguments, console);
  options.dumps = read_dumps(arguments);
  // JSON and CSV must stay readable by programs.
  options.device.print = [&](std::string_view text) {
    format == report::Format::Text ? console.print(text) : console.print_aside(text);
  };
  const sim::Arch arch = read_arch(arguments);
  const sim::Input input = read_input(arguments);
  const sim::Launch launch = sim::resolve_launch(input.program, input.launch);
  console.detail("read the input");

  Explainer explainer(arguments, console, arch, input, read_build_options(arguments, input));
  const sim::Build& build = explainer.build();
  Pictures pictures(arguments, options.mode);
  pictures.watch(explainer.observers());
  options.observer = explainer.observers().or_null();
  console.detail("allocated registers");

  const sim::Timing timing = sim::simulate(arch, build, launch, options);
  if (!timing.mode_note.empty()) console.note(timing.mode_note);
  console.detail(fmt::format("simulated {} wave instructions", timing.wave_instructions));

  console.print(explainer.report(format, &timing));
  pictures.show_run(arch, build, timing, console);
  return enforce(limits, console, report::kernel_record(arch, build, &timing));
}

}  // namespace

Command run_command() {
  return {"run",
          "--arch A INPUT...",
          "allocate registers, simulate, and report",
          {arch_options(), input_options(), compile_options(), real_register_options(), simulation_options(),
           explanation_options(), picture_options(), limit_options(),
           output_options({writing({"dump", "BUFFER=FILE.npy", "write a buffer after the run", 0, true})})},
          run};
}

}  // namespace gpusim::cli
