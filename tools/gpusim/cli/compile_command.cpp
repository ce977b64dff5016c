#include "tools/gpusim/cli/compile_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/text/object.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/link_modes.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/config/load.hpp"
#include "sim/run/role_waves.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/explainer.hpp"
#include "tools/gpusim/cli/limit_options.hpp"

namespace gpusim::cli {
namespace {

int compile_object(const Arguments& arguments, Console& console) {
  const std::optional<std::string> output = arguments.text("output");
  RunSettings settings = read_run_settings(arguments);
  settings.input.is_part = true;
  if (settings.build.compiler == sim::Compiler::Real) throw InputError("-c makes an object for the built-in allocator");
  std::vector<sim::Arch> archs;
  for (const std::string& name : arguments.items("arch"))
    archs.push_back(sim::load_arch(name, settings.arch_overrides));
  settings.input.gpu = archs.empty() ? sim::GpuForCode() : sim::GpuForCode(archs.front());
  sim::Sources sources = load_sources(settings);
  if (sources.vendor.has_only_machine_code) throw InputError("-c needs source or PTX, not machine code");
  if (sources.vendor.lacks_virtual_code) throw InputError(*sources.vendor.lacks_virtual_code);
  for (const sim::Arch& arch : archs) {
    if (sources.source_files.empty() || sim::GpuForCode(arch) == sim::GpuForCode(archs.front())) continue;
    settings.input.gpu.emplace(arch);
    // An object has one virtual form.
    if (isa::print_isa(load_sources(settings).units.front()) != isa::print_isa(sources.units.front())) {
      throw InputError(fmt::format("this source compiles to other code for {} than for {}; make an object for each",
                                   arch.target.name, archs.front().target.name));
    }
  }
  if (!output || (*output != "-" && !lower_case(*output).ends_with(isa::kObjectExtension)))
    throw InputError("-c needs -o and a name that ends in .gobj");
  if (sources.units.size() != 1 || sources.units[0].allocated)
    throw InputError("-c takes one source file, and makes one object of it");
  for (const std::string& note : sources.notes) console.note(note);
  const std::string object = sim::make_object(std::move(sources.units[0]), sources.launch, archs,
                                              settings.build.compile, arguments.has("lto"));
  *output == "-" ? console.print(object) : write_file(*output, object);
  return 0;
}

// The name of the output says whose code is wanted.
void choose_compiler_for(const std::string& output, const sim::Arch& arch, sim::BuildOptions& build) {
  const std::string given = lower_case(std::filesystem::path(output).extension().string());
  const std::string own = arch.vocabulary == sim::Vocabulary::Amd ? ".s" : ".sass";
  if (given == ".cubin" || given == ".hsaco" || ((given == ".s" || given == ".sass") && given != own))
    throw InputError(fmt::format("gpusim writes no {} for {}; -o NAME{} keeps the vendor's code as text", given,
                                 arch.target.name, own));
  if (given != own) {
    if (output != "-" || build.compiler != sim::Compiler::Real)
      ask_for_built_in(build, "an output that does not end in " + own);
    return;
  }
  if (build.compiler == sim::Compiler::BuiltIn)
    throw InputError(fmt::format("a {} file is the vendor's code; the built-in allocator writes .isa", own));
  build.compiler = sim::Compiler::Real;
}

int compile(const Arguments& arguments, Console& console) {
  if (arguments.has("object")) return compile_object(arguments, console);
  if (arguments.has("lto"))
    throw InputError("--lto marks an object, so it goes with -c; to choose how files are linked, use --link");
  const report::Format format = read_format(arguments);
  const std::vector<report::Limit> limits = read_limits(arguments);
  RunSettings settings = read_run_settings(arguments);
  const std::optional<std::string> output = arguments.text("output");
  const sim::Arch arch = load_arch(settings);
  if (output) choose_compiler_for(*output, arch, settings.build);
  const sim::Input input = load_input(settings);
  const Explainer explainer(arguments, console, arch, input, settings.build);
  if (!settings.build.compile.role_regs.empty() && sim::can_launch(arch, explainer.build().usage))
    sim::require_roles_to_fit(arch, input, explainer.build());

  const auto render = [&](report::Format as) { return explainer.report(as, nullptr); };
  if (output) {
    const sim::Build& build = explainer.build();
    const std::string listing =
        build.is_real() ? *build.recording : isa::print_isa(build.compiled.program, input.launch);
    *output == "-" ? console.show({listing, render}) : write_file(*output, listing);
  }
  if (output != "-") console.show(format, render);
  sim::require_launchable(arch, explainer.build());
  return enforce(limits, console, sim::result_record(arch, explainer.build()));
}

}  // namespace

Command compile_command() {
  return {"compile",
          "--arch A INPUT... [-o OUT.isa|OUT.sass|OUT.s]",
          "link and allocate registers, without running",
          {arch_options().described(), input_options().described(), compile_options().described(),
           explanation_options(), limit_options(),
           output_options(
               {writing({"output", "FILE", "write the allocated program; - prints it in place of the report", 'o'}),
                {"object", "", "make an object of one file, with code for each of --arch A,B,...", 'c'},
                {"lto", "", "mark the object for link-time optimisation"}})},
          compile};
}

}  // namespace gpusim::cli
