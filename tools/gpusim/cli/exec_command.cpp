#include "tools/gpusim/cli/exec_command.hpp"

#include "isa/support/files.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/users_program.hpp"
#include "tools/gpusim/report/program_page.hpp"
#include "tools/gpusim/report/program_report.hpp"

namespace gpusim::cli {
namespace {

int exec(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  UsersProgram program(arguments, console);
  sim::ProgramRun& run = program.run();
  run.options.keeps_launches = arguments.has("sweep");
  if (run.options.keeps_launches && run.options.simulation.mode == sim::RunMode::Functional)
    throw InputError("--sweep compares times; --mode functional has none");

  const sim::ExitStatus status = program.run_to_its_end();
  report::ProgramOutcome outcome{arguments.files(), run, status.code};
  // Whoever stopped the program does not want to wait.
  if (run.options.keeps_launches && status.signal != SIGINT && status.signal != SIGTERM && status.signal != SIGHUP)
    outcome.sweeps = sim::sweep_kernels(run);
  console.end_status();

  const std::string text = report::program_report(format, outcome);
  if (const std::optional<std::string> file = arguments.text("output")) {
    *file == "-" ? console.print(text) : write_file(*file, text);
  } else if (!arguments.has("quiet")) {
    console.print_aside(text);
  }
  if (const std::optional<std::string> file = arguments.text("html")) write_file(*file, report::program_page(outcome));
  return status.code;
}

}  // namespace

Command exec_command() {
  return {"exec",
          "--arch A [OPTIONS] -- PROGRAM [ARGUMENT...]",
          "run a CUDA or HIP program with its kernels on the simulator, and report on each",
          {arch_options().described(), whole_program_options(),
           output_options({{"sweep", "", "also advise a register budget for each kernel that matters"},
                           writing({"output", "FILE", "write the report there, and not to standard error", 'o'}),
                           writing({"html", "FILE", "write a report that opens in a browser"})})},
          exec,
          nullptr,
          true};
}

}  // namespace gpusim::cli
