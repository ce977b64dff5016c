// --require, for the commands that have a result to hold to it.
#pragma once

#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/report/limits.hpp"

namespace gpusim::cli {

OptionGroup limit_options();

std::vector<report::Limit> read_limits(const Arguments& arguments);

// Logs each limit that is broken, and returns the exit status.
int enforce(std::span<const report::Limit> limits, Console& console, const report::Record& result,
            const report::Record* earlier = nullptr);

}  // namespace gpusim::cli
