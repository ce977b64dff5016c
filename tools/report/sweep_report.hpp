// The report of a sweep.
#pragma once

#include "sim/study/sweep.hpp"
#include "tools/report/format.hpp"

namespace gpusim::report {

std::string sweep_report(Format format, const sim::Arch& arch, const sim::Sweep& sweep);

}  // namespace gpusim::report
