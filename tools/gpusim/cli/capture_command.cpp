#include "tools/gpusim/cli/capture_command.hpp"

#include <fmt/format.h>

#include "isa/support/symbol_names.hpp"
#include "sim/driver/capture.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/users_program.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::cli {
namespace {

sim::CaptureRequest read_capture(const Arguments& arguments) {
  if (!arguments.has("kernel")) throw InputError("--kernel is needed; `gpusim exec` lists a program's kernels");
  if (!arguments.has("output")) throw InputError("-o is needed: the folder to save the launch in");
  return {arguments.text("kernel").value(), arguments.count("launch", 1, UINT32_MAX).value_or(1), arguments.has("stop"),
          arguments.text("output").value()};
}

std::string why_none(const sim::ProgramRun& run, const sim::CaptureRequest& wanted) {
  if (run.launches_of_wanted >= wanted.launch) return "the launch could not be saved";
  if (run.launches_of_wanted > 0) {
    return fmt::format("the program made {} of {}, so there is no --launch {}",
                       report::counted_launches(run.launches_of_wanted), wanted.kernel, wanted.launch);
  }
  std::string launched;
  for (const sim::KernelProfile* kernel : run.profile.kernels())
    launched += "\n  " + report::printable(short_name(kernel->symbol));
  return fmt::format("the program launched no kernel{}",
                     launched.empty() ? "" : fmt::format(" named '{}', but these:{}", wanted.kernel, launched));
}

int capture(const Arguments& arguments, Console& console) {
  UsersProgram program(arguments, console);
  sim::ProgramRun& run = program.run();
  const sim::CaptureRequest& wanted = run.options.capture.emplace(read_capture(arguments));
  run.options.simulation.mode = sim::RunMode::Functional;
  sim::check_capture_folder(wanted.folder);

  const sim::ExitStatus status = program.run_to_its_end();
  if (!run.captured) throw InputError(why_none(run, wanted));
  console.note(fmt::format("launch {} of {} is saved as {}", wanted.launch,
                           report::printable(short_name(*run.captured)), (wanted.folder / sim::kCaptureFile).string()));
  return status.code;
}

}  // namespace

Command capture_command() {
  return {"capture",
          "--arch A --kernel NAME -o FOLDER [OPTIONS] -- PROGRAM [ARGUMENT...]",
          "run a CUDA or HIP program, and save one of its launches as a launch file",
          {arch_options().described(),
           {"The launch",
            {{"kernel", "NAME", "its kernel", 'k'},
             {"launch", "N", "which of that kernel's launches, from 1 (the default)"},
             {"stop", "", "end the program there"},
             writing({"output", "FOLDER", "where to write launch.yaml, the code and the data", 'o'})}},
           whole_program_options({"mode", "max-cycles"})},
          capture,
          nullptr,
          true};
}

}  // namespace gpusim::cli
