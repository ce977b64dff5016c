// A sweep's speed, occupancy staircase and spills over one axis, as SVG.
#pragma once

#include <cstdint>
#include <string>

#include "sim/analyse/sweep.hpp"

namespace gpusim::report {

// A chart that stands alone has one width. In a page it takes only what its columns need, so that it fits more windows.
enum class ChartWidth : std::uint8_t { Full, Least };

std::string sweep_chart(const sim::Arch& arch, const sim::Sweep& sweep, ChartWidth width = ChartWidth::Full);

}  // namespace gpusim::report
