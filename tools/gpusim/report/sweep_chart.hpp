// A sweep's speed, occupancy staircase and spills over one axis, as SVG.
#pragma once

#include <string>

#include "sim/analyse/sweep.hpp"

namespace gpusim::report {

std::string sweep_chart(const sim::Arch& arch, const sim::Sweep& sweep);

}  // namespace gpusim::report
