// Reading the options that several commands share.
#pragma once

#include <vector>

#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/options/run_options.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::cli {

// The files, and whichever options of a run are given.
RunSettings read_run_settings(const Arguments& arguments);
// The same, with progress shown on the console.
RunSettings read_run_settings(const Arguments& arguments, Console& console);
// For a command whose other options only share their names with a run's.
RunSettings read_arch_settings(const Arguments& arguments);

// --format, and then `more`.
OptionGroup output_options(std::vector<Option> more = {});
report::Format read_format(const Arguments& arguments);

}  // namespace gpusim::cli
