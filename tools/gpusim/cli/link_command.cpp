#include "tools/gpusim/cli/link_command.hpp"

#include "isa/support/files.hpp"
#include "sim/analyse/link_modes.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/report/link_report.hpp"

namespace gpusim::cli {
namespace {

int compare(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const RunSettings settings = read_run_settings(arguments, console);
  const sim::Arch arch = load_arch(settings);
  if (arguments.has("svg") && settings.simulation.mode == sim::RunMode::Functional)
    throw InputError("--svg charts times; --mode functional has none");
  if (settings.build.compiler == sim::Compiler::Real)
    throw InputError(
        "`link` compares the built-in allocator's modes; for ptxas, `run` with --link separate and with --link lto");
  if (arguments.has("link")) console.note("--link changes nothing here: `link` compares all the modes");
  const std::vector<sim::LinkTrial> trials = sim::compare_link_modes(arch, load_sources(settings), settings.input,
                                                                     settings.build.compile, settings.simulation);
  for (const std::string& note : trials.back().build.compiled.notes) console.note(note);
  console.show(format, [&](report::Format as) { return report::link_report(as, arch, trials); });
  if (const auto file = arguments.text("svg")) write_file(*file, report::link_chart(arch, trials));
  return 0;
}

}  // namespace

Command link_command() {
  return {
      "link",
      "--arch A INPUT...",
      "compare separate compilation, LTO and whole-program compilation",
      {arch_options().described(), input_options().described(), compile_options().described(),
       simulation_options().described(), output_options({writing({"svg", "FILE", "write the comparison as a chart"})})},
      compare};
}

}  // namespace gpusim::cli
