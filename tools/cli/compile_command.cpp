#include "isa/support/files.hpp"
#include "isa/text/text.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/common_options.hpp"
#include "tools/cli/compile_options.hpp"
#include "tools/cli/explainer.hpp"

namespace gpusim::cli {
namespace {

int compile(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const sim::Arch arch = read_arch(arguments);
  const sim::Input input = read_input(arguments);
  const Explainer explainer(arguments, console, arch, input, {read_compile_options(arguments)});

  const std::optional<std::string> output = arguments.text("output");
  if (output) {
    const std::string listing = isa::print_isa(explainer.build().compiled.program, input.launch);
    *output == "-" ? console.print(listing) : write_file(*output, listing);
  }
  if (output != "-") console.print(explainer.report(format, nullptr));
  return 0;
}

}  // namespace

Command compile_command() {
  return {
      "compile",
      "--arch A INPUT... [-o OUT.isa]",
      "link and allocate registers, without running",
      {arch_options(), input_options(), compile_options(), explanation_options(),
       output_options({{"output", "FILE", "write the allocated program; - prints it in place of the report", 'o'}})},
      compile};
}

}  // namespace gpusim::cli
