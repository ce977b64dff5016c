// What moved between two results.
#pragma once

#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::report {

// The text leaves out small moves of minor fields, unless `all`.
std::string diff_report(Format format, const Record& before, const Record& after, bool all);

}  // namespace gpusim::report
