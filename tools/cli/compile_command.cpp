#include "isa/support/files.hpp"
#include "isa/text/text.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/common_options.hpp"
#include "tools/cli/compile_options.hpp"
#include "tools/report/kernel_report.hpp"

namespace gpusim::cli {
namespace {

int compile(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const sim::Arch arch = read_arch(arguments);
  const sim::Input input = read_input(arguments);
  const sim::Build build = sim::build_kernel(arch, input, {read_compile_options(arguments)});
  for (const std::string& note : build.compiled.notes) console.note(note);

  const std::optional<std::string> output = arguments.text("output");
  if (output) {
    const std::string listing = isa::print_isa(build.compiled.program, input.launch);
    *output == "-" ? console.print(listing) : write_file(*output, listing);
  }
  if (output != "-") console.print(report::kernel_report(format, arch, build));
  return 0;
}

}  // namespace

Command compile_command() {
  return {
      "compile",
      "--arch A INPUT... [-o OUT.isa]",
      "link and allocate registers, without running",
      {arch_options(), input_options(), compile_options(),
       output_options({{"output", "FILE", "write the allocated program; - prints it in place of the report", 'o'}})},
      compile};
}

}  // namespace gpusim::cli
