// The options of `study` that take the place of its file's keys for normalising.
#pragma once

#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/study/study_file.hpp"

namespace gpusim::cli {

OptionGroup baseline_options();

// Throws InputError, also if the study is then left with something to normalise and no baseline.
void apply_baseline_options(const Arguments& arguments, study::Study& study);

// Those that were given, for another command line.
std::vector<std::string> baseline_words(const Arguments& arguments);

}  // namespace gpusim::cli
