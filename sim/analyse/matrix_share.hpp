// How well a run uses the tensor cores, or AMD's matrix units.
#pragma once

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

// The share of the run's time for which the GPU's matrix pipes are busy.
double matrix_share(const Arch& arch, const Build& build, const Timing& timing);

}  // namespace gpusim::sim
