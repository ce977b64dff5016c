// Tells builds apart by all that bears on their runs.
#pragma once

#include <string>

#include "sim/run/build.hpp"

namespace gpusim::sim {

// Builds with one key take the same time on the same launch.
std::string code_key(const Build& build);

}  // namespace gpusim::sim
