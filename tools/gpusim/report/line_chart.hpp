// A chart with a curve for each series.
#pragma once

#include "tools/gpusim/report/chart.hpp"

namespace gpusim::report {

// As SVG.
std::string line_chart(const Chart& chart);

}  // namespace gpusim::report
