// The points that a sweep's options ask for.
#pragma once

#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/cli/arguments.hpp"

namespace gpusim::cli {

// As a budget: the top of every occupancy step.
inline constexpr std::string_view kSteps = "steps";

// Every combination of the listed constants, scalar budgets and vector budgets.
std::vector<sim::SweepPoint> read_sweep_points(const Arguments& arguments, const sim::Arch& arch);

}  // namespace gpusim::cli
