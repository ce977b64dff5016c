#include "tools/gpusim/cli/common_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/config/load.hpp"
#include "sim/run/parallel.hpp"

namespace gpusim::cli {

OptionGroup arch_options() {
  return {"Architecture",
          {offering({"arch", "NAME|FILE", "a built-in GPU (see `gpusim archs`) or an architecture file", 'a'},
                    sim::built_in_arch_names),
           {"set", "KEY=VALUE", "override one of its fields, such as l2.latency=300", 0, true}}};
}

sim::Arch read_arch(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.text("arch");
  if (!name) {
    throw InputError(fmt::format("--arch is needed: an architecture file, or one of {}",
                                 fmt::join(sim::built_in_arch_names(), ", ")));
  }
  return sim::load_arch(*name, arguments.texts("set"));
}

OptionGroup input_options() {
  return {"Kernel and launch",
          {{"kernel", "NAME", "which kernel, where there are several", 'k'},
           {"grid", "X[,Y[,Z]]", "blocks in the grid"},
           {"block", "X[,Y[,Z]]", "threads in a block"},
           {"shared-bytes", "N", "dynamic shared memory for each block"},
           {"arg", "SPEC", "give or change a kernel argument, such as n=1024", 0, true},
           {"define", "NAME=VALUE", "a .isa constant, or a macro for CUDA and HIP source", 'D', true},
           {"include", "FOLDER", "where to look for included files", 'I', true},
           offering({"link", "MODE", "how several files are joined: separate, lto (the default) or whole"},
                    names_in<sim::kLinkModeNames>)}};
}

sim::InputOptions read_input_options(const Arguments& arguments) {
  sim::InputOptions options;
  options.kernel = arguments.text("kernel");
  if (const auto grid = arguments.text("grid")) options.grid = sim::parse_dimensions(*grid, "--grid");
  if (const auto block = arguments.text("block")) options.block = sim::parse_dimensions(*block, "--block");
  options.shared_bytes = arguments.count("shared-bytes", 0, 1 << 30);
  options.arguments = arguments.texts("arg");
  options.link = arguments.choice("link", sim::kLinkModeNames, options.link);
  options.is_part = arguments.has("object");
  for (const std::string& folder : arguments.texts("include")) options.include_folders.emplace_back(folder);
  for (const std::string& define : arguments.texts("define")) {
    const bool has_value = define.find('=') != std::string::npos;
    const auto [name, value] = split_assignment(has_value ? define : define + "=1", "define", "NAME or NAME=VALUE");
    if (!options.defines.emplace(name, value).second) throw InputError(fmt::format("-D {} is given twice", name));
  }
  return options;
}

sim::Sources read_sources(const Arguments& arguments) {
  if (arguments.files().empty())
    throw InputError("an input is needed: a .isa, .ptx, .cu or .hip file, or a launch file");
  const std::vector<std::filesystem::path> files(arguments.files().begin(), arguments.files().end());
  return sim::read_sources(files, read_input_options(arguments));
}

sim::Input read_input(const Arguments& arguments) {
  return sim::link_sources(read_sources(arguments), read_input_options(arguments));
}

OptionGroup simulation_options() {
  return {"Simulation",
          {offering({"mode", "MODE", "auto (the default), full, sampled or functional"}, names_in<sim::kModeNames>),
           {"jobs", "N", "threads; results do not depend on it (default: every core)", 'j'},
           {"max-instructions", "N", "wave instructions that may run with no block finishing (default: 1e9)"},
           {"max-cycles", "N", "cycles that a timed run may take (default: 1e11)"}}};
}

sim::SimulateOptions read_simulation_options(const Arguments& arguments) {
  sim::SimulateOptions options;
  options.mode = arguments.choice("mode", sim::kModeNames, sim::Mode::Auto);
  options.threads = arguments.count("jobs", 1, 1024).value_or(sim::available_threads());
  if (const auto limit = arguments.text("max-instructions")) {
    options.device.max_instructions = parse_count(*limit, "max-instructions", 1, 1'000'000'000'000);
  }
  if (const auto limit = arguments.text("max-cycles"))
    options.device.max_cycles = parse_count(*limit, "max-cycles", 1, 100'000'000'000'000);
  return options;
}

sim::SimulateOptions read_simulation_options(const Arguments& arguments, Console& console) {
  sim::SimulateOptions options = read_simulation_options(arguments);
  options.progress = [&console](double done) { console.progress(done); };
  return options;
}

OptionGroup output_options(std::vector<Option> more) {
  more.insert(more.begin(),
              offering({"format", "FORMAT", "text (the default), json or csv"}, names_in<report::kFormatNames>));
  return {"Output", std::move(more)};
}

report::Format read_format(const Arguments& arguments) {
  return arguments.choice("format", report::kFormatNames, report::Format::Text);
}

}  // namespace gpusim::cli
