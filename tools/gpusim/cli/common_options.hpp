// The groups of options that several commands share, each with the function that reads it.
#pragma once

#include "sim/run/simulate.hpp"
#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::cli {

OptionGroup arch_options();
sim::Arch read_arch(const Arguments& arguments);

OptionGroup input_options();
sim::InputOptions read_input_options(const Arguments& arguments);
sim::Sources read_sources(const Arguments& arguments);
sim::Input read_input(const Arguments& arguments);

OptionGroup simulation_options();
sim::SimulateOptions read_simulation_options(const Arguments& arguments);
// Progress goes to the console; what the kernel prints goes nowhere.
sim::SimulateOptions read_simulation_options(const Arguments& arguments, Console& console);

// --format, and then `more`.
OptionGroup output_options(std::vector<Option> more = {});
report::Format read_format(const Arguments& arguments);

}  // namespace gpusim::cli
