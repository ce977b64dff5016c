// Ranks variants and reports on them, for `sweep` and for Python.
#pragma once

#include "sim/analyse/search.hpp"
#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"
#include "tools/gpusim/options/run_options.hpp"

namespace gpusim::cli {

// The share of a search's progress that stands for reading its inputs.
inline constexpr double kLoadingShare = 0.1;

OptionGroup ranking_options();

sim::SearchOptions read_search_options(const Arguments& arguments, const RunSettings& settings);

// Returns the exit status.
int run_search(const Arguments& arguments, std::vector<sim::Variant> variants, const sim::SearchOptions& options,
               Console& console);

}  // namespace gpusim::cli
