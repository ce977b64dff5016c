// The points that a kernel's roles add to a sweep.
#pragma once

#include <vector>

#include "sim/analyse/sweep.hpp"

namespace gpusim::sim {

// `points` differ only in their budgets at launch. If the kernel's roles have budgets, each point gives way to the ways
// to split its registers between them, among which is the source's own if it fits. Executes one block.
std::vector<SweepPoint> with_role_splits(std::vector<SweepPoint> points);

}  // namespace gpusim::sim
