// A chart with a group of bars for each place. The bars lie flat, which leaves room for long names.
#pragma once

#include "tools/gpusim/report/chart.hpp"

namespace gpusim::report {

// As SVG.
std::string bar_chart(const Chart& chart);

}  // namespace gpusim::report
