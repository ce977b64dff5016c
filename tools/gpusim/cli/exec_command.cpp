#include "tools/gpusim/cli/exec_command.hpp"

#include <fmt/format.h>

#include "isa/support/files.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/users_program.hpp"
#include "tools/gpusim/report/program_page.hpp"
#include "tools/gpusim/report/program_report.hpp"

namespace gpusim::cli {
namespace {

constexpr auto kSourceOptions = std::to_array<std::string_view>({"define", "include", "flag", "compile-commands"});

// Read before the program starts, so that a mistake in one does not cost a run.
std::vector<sim::Sources> read_sweep_sources(const Arguments& arguments) {
  for (const std::string_view option : kSourceOptions) {
    if (arguments.has(option) && !arguments.has("source"))
      throw InputError(fmt::format("--{} is for the files of --source; the program is built already", option));
  }
  for (const std::string_view option : {"source", "kernel"}) {
    if (arguments.has(option) && !arguments.has("sweep")) throw InputError(fmt::format("--{} is for --sweep", option));
  }
  std::vector<sim::Sources> sources;
  RunSettings settings = read_run_settings(arguments);
  for (const std::string& file : arguments.texts("source")) {
    settings.files = {file};
    sources.push_back(load_sources(settings));
  }
  return sources;
}

OptionGroup advice_options() {
  OptionGroup group{"Advice",
                    {{"sweep", "", "also advise a register budget for each kernel that matters"},
                     {"kernel", "NAME", "sweep this kernel in place of those", 'k', true},
                     {"source", "FILE", "build the budgets from this source, as HIP needs", 0, true}}};
  for (const std::string_view option : kSourceOptions) group.options.push_back(input_options().find(option)->option);
  return group;
}

std::vector<sim::KernelSweep> sweep_named(sim::ProgramRun& run, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto is_it = [&](const sim::KernelProfile* kernel) { return sim::is_kernel_named(kernel->symbol, name); };
    if (std::ranges::none_of(run.profile.kernels(), is_it))
      run.note(fmt::format("--kernel: the program launched no kernel named '{}'", name));
  }
  return sim::sweep_kernels(run, names);
}

int exec(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  UsersProgram program(arguments, console);
  sim::ProgramRun& run = program.run();
  run.options.keeps_launches = arguments.has("sweep");
  if (run.options.keeps_launches && run.options.simulation.mode == sim::RunMode::Functional)
    throw InputError("--sweep compares times; --mode functional has none");
  run.options.sources = read_sweep_sources(arguments);

  const sim::ExitStatus status = program.run_to_its_end();
  report::ProgramOutcome outcome{arguments.files(), run, status.code};
  // Whoever stopped the program does not want to wait. Its report is not lost with the sweeps.
  const bool was_stopped = status.signal == SIGINT || status.signal == SIGTERM || status.signal == SIGHUP;
  bool is_interrupted = false;
  try {
    if (run.options.keeps_launches && !was_stopped) outcome.sweeps = sweep_named(run, arguments.texts("kernel"));
  } catch (const Interrupted&) {
    is_interrupted = true;
  }
  console.end_status();

  const std::string text = report::program_report(format, outcome);
  if (const std::optional<std::string> file = arguments.text("output")) {
    *file == "-" ? console.print(text) : write_file(*file, text);
  } else if (!arguments.has("quiet") || format != report::Format::Text) {
    console.print_aside(text);
  }
  if (const std::optional<std::string> file = arguments.text("html")) write_file(*file, report::program_page(outcome));
  if (is_interrupted) throw Interrupted();
  return status.code;
}

}  // namespace

Command exec_command() {
  return {"exec",
          "--arch A [OPTIONS] -- PROGRAM [ARGUMENT...]",
          "run a CUDA or HIP program with its kernels on the simulator, and report on each",
          {arch_options().described(), whole_program_options(), advice_options(),
           output_options({writing({"output", "FILE", "write the report there, and not to standard error", 'o'}),
                           writing({"html", "FILE", "write a report that opens in a browser"})})},
          exec,
          nullptr,
          true};
}

}  // namespace gpusim::cli
