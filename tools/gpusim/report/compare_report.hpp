// The vendor's compiler's build beside the built-in allocator's.
#pragma once

#include <string>

#include "sim/analyse/compare_compilers.hpp"
#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::report {

std::string compare_report(Format format, const sim::Arch& arch, const sim::CompilerComparison& comparison);

}  // namespace gpusim::report
