#include "tools/gpusim/cli/run_command.hpp"

#include <fmt/format.h>

#include "isa/support/files.hpp"
#include "sim/analyse/instruction_stalls.hpp"
#include "sim/analyse/result_record.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/explainer.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/cli/pictures.hpp"
#include "tools/gpusim/cli/real_registers.hpp"
#include "tools/gpusim/report/data_formats.hpp"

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

std::optional<sim::RealRegisters> read_real_build(const Arguments& arguments, const sim::Input& input) {
  const std::vector<sim::RealRegisters> real = read_real_registers(arguments, input.launch.kernel);
  if (real.size() > 1) throw InputError("`run` takes one register count from the real compiler; `sweep` takes several");
  return real.empty() ? std::nullopt : std::optional(real.front());
}

int run(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const std::vector<report::Limit> limits = read_limits(arguments);
  RunSettings settings = read_run_settings(arguments, console);
  settings.simulation.dumps = read_dumps(arguments);
  // JSON and CSV must stay readable by programs.
  settings.simulation.execution.print = [&](std::string_view text) {
    format == report::Format::Text ? console.print(text) : console.print_aside(text);
  };

  sim::RunRequest request = load_request(settings);
  const sim::Arch& arch = *request.arch;
  const sim::Input& input = request.workload->input;
  request.build.real_registers = read_real_build(arguments, input);
  console.detail("read the input");

  Explainer explainer(arguments, console, arch, input, request.build);
  Pictures pictures(arguments, request.simulation.mode);
  pictures.watch(explainer.observers());
  std::optional<sim::InstructionStalls> stalls;
  if (arguments.has("stalls")) {
    if (request.simulation.mode == sim::RunMode::Functional)
      throw InputError("--stalls shows where time went; --mode functional has none");
    explainer.observers().add(stalls.emplace(explainer.build().compiled.program));
  }
  request.simulation.observer = explainer.observers().or_null();
  console.detail("allocated registers");

  const sim::Result result = sim::run(request, explainer.build());
  if (!result.timing.mode_note.empty()) console.note(result.timing.mode_note);
  console.detail(fmt::format("simulated {} wave instructions", result.timing.wave_instructions));

  console.show(format, [&](report::Format as) { return explainer.report(as, &result.timing); });
  pictures.show_run(arch, result, console);
  if (stalls) write_file(arguments.text("stalls").value(), report::to_csv(stalls->rows(result.timing.counters)));
  return enforce(limits, console, sim::result_record(arch, result));
}

}  // namespace

Command run_command() {
  return {
      "run",
      "--arch A INPUT...",
      "allocate registers, simulate, and report",
      {arch_options().described(), input_options().described(), compile_options().described(), real_register_options(),
       simulation_options().described(), explanation_options(), picture_options(), limit_options(),
       output_options(
           {writing({"dump", "BUFFER=FILE.npy", "write a buffer after the run", 0, true}),
            writing({"stalls", "FILE", "write each instruction's stalls as CSV, in Nsight Compute's terms"})})},
      run};
}

}  // namespace gpusim::cli
