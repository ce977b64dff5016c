// The points that a sweep's options ask for.
#pragma once

#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/options/run_options.hpp"

namespace gpusim::cli {

// --max-regs and --max-sgprs take lists in a sweep, so the settings that all points share are read without them.
Arguments without_budget_lists(const Arguments& arguments);

// Adds a copy of `point` for each budget that the options ask for. Where others vary, the default is only today's
// build.
void add_budget_points(const Arguments& arguments, sim::SweepPoint point, bool others_vary,
                       std::vector<sim::SweepPoint>& points);

// Every combination of the listed constants, scalar budgets and vector budgets; never none.
std::vector<sim::SweepPoint> read_sweep_points(const Arguments& arguments, const RunSettings& shared);

}  // namespace gpusim::cli
