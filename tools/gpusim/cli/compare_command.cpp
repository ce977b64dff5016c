#include "tools/gpusim/cli/compare_command.hpp"

#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/report/compare_report.hpp"

namespace gpusim::cli {
namespace {

int compare_builds(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const RunSettings settings = read_run_settings(arguments, console);
  if (settings.simulation.mode == sim::RunMode::Functional)
    throw InputError("`compare` compares times; --mode functional has none");
  const sim::RunRequest request = load_request(settings);
  const sim::CompilerComparison comparison = sim::compare_compilers(request);
  for (const std::string& note : comparison.real.build.compiled.notes) console.note(note);
  console.print(report::compare_report(format, *request.arch, comparison));
  return 0;
}

}  // namespace

Command compare_command() {
  OptionGroup compile = compile_options().described();
  std::erase_if(compile.options,
                [](const Option& option) { return option.name == "compiler" || option.name == "strategy"; });
  return {"compare",
          "--arch A INPUT... [--max-regs N]",
          "set the vendor's compiler's build beside the built-in allocator's best, at one budget",
          {arch_options().described(), input_options().described(), compile, simulation_options().described(),
           output_options()},
          compare_builds};
}

}  // namespace gpusim::cli
