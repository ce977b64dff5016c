#include "tools/gpusim/cli/archs_command.hpp"

#include "sim/config/load.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/report/arch_report.hpp"

namespace gpusim::cli {
namespace {

int archs(const Arguments& arguments, Console& console) {
  if (!arguments.files().empty()) throw InputError("`archs` takes no file; --arch NAME shows one architecture");
  if (const RunSettings settings = read_arch_settings(arguments); settings.arch) {
    if (arguments.has("format")) throw InputError("one architecture is shown as YAML; --format is for the list");
    console.print(sim::resolved_arch_yaml(*settings.arch, settings.arch_overrides));
    return 0;
  }
  if (arguments.has("set")) throw InputError("--set needs --arch");
  std::vector<sim::Arch> all;
  for (const std::string& name : sim::built_in_arch_names()) all.push_back(sim::load_arch(name));
  console.print(report::arch_report(read_format(arguments), all));
  return 0;
}

}  // namespace

Command archs_command() {
  return {"archs",
          "[--arch A]",
          "list the built-in architectures, or print all that the files of one set",
          {arch_options().described(), output_options()},
          archs};
}

}  // namespace gpusim::cli
