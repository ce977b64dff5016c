// The options that give a production compiler's register counts.
#pragma once

#include "sim/run/build.hpp"
#include "tools/gpusim/cli/arguments.hpp"

namespace gpusim::cli {

OptionGroup real_register_options();

// One for each count or report that was given, in their order. `kernel` is the symbol to look for in reports.
std::vector<sim::RealRegisters> read_real_registers(const Arguments& arguments, const std::string& kernel);

}  // namespace gpusim::cli
