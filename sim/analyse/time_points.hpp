// Runs the built points of a sweep side by side.
#pragma once

#include <span>

#include "sim/analyse/sweep.hpp"

namespace gpusim::sim {

// Gives each point that has a build its timing, or a failure. Throws KernelFault.
void time_points(std::span<SweepPoint> points, Losers losers, unsigned threads, const Progress& progress);

}  // namespace gpusim::sim
