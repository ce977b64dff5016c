#include "isa/front/text/object.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/link_modes.hpp"
#include "sim/config/load.hpp"
#include "tools/gpusim/cli/command.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/compile_options.hpp"
#include "tools/gpusim/cli/explainer.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/report/kernel_report.hpp"

namespace gpusim::cli {
namespace {

int compile_object(const Arguments& arguments, Console& console) {
  const std::optional<std::string> output = arguments.text("output");
  sim::Sources sources = read_sources(arguments);
  if (!output || (*output != "-" && !lower_case(*output).ends_with(isa::kObjectExtension)))
    throw InputError("-c needs -o and a name that ends in .gobj");
  if (sources.units.size() != 1 || sources.units[0].allocated)
    throw InputError("-c takes one source file, and makes one object of it");
  for (const std::string& note : sources.notes) console.note(note);
  std::vector<sim::Arch> archs;
  for (const std::string& name : arguments.items("arch")) archs.push_back(sim::load_arch(name, arguments.texts("set")));
  const std::string object = sim::make_object(std::move(sources.units[0]), sources.launch, archs,
                                              read_compile_options(arguments), arguments.has("lto"));
  *output == "-" ? console.print(object) : write_file(*output, object);
  return 0;
}

int compile(const Arguments& arguments, Console& console) {
  if (arguments.has("object")) return compile_object(arguments, console);
  if (arguments.has("lto"))
    throw InputError("--lto marks an object, so it goes with -c; to choose how files are linked, use --link");
  const report::Format format = read_format(arguments);
  const std::vector<report::Limit> limits = read_limits(arguments);
  const sim::Arch arch = read_arch(arguments);
  const sim::Input input = read_input(arguments);
  const Explainer explainer(arguments, console, arch, input, {read_compile_options(arguments)});

  const std::optional<std::string> output = arguments.text("output");
  if (output) {
    const std::string listing = isa::print_isa(explainer.build().compiled.program, input.launch);
    *output == "-" ? console.print(listing) : write_file(*output, listing);
  }
  if (output != "-") console.print(explainer.report(format, nullptr));
  sim::require_launchable(arch, explainer.build());
  return enforce(limits, console, report::kernel_record(arch, explainer.build()));
}

}  // namespace

Command compile_command() {
  return {"compile",
          "--arch A INPUT... [-o OUT.isa]",
          "link and allocate registers, without running",
          {arch_options(), input_options(), compile_options(), explanation_options(), limit_options(),
           output_options(
               {writing({"output", "FILE", "write the allocated program; - prints it in place of the report", 'o'}),
                {"object", "", "make an object of one file, with code for each of --arch A,B,...", 'c'},
                {"lto", "", "mark the object for link-time optimisation"}})},
          compile};
}

}  // namespace gpusim::cli
