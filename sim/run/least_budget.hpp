// The smallest register budgets with which a kernel compiles.
#pragma once

#include <vector>

#include "sim/run/build.hpp"

namespace gpusim::sim {

// For the compiler that made `build`: the launch's, then each role's. None for machine code, for AMD's compiler, which
// exceeds a budget rather than refuse it, and where ptxas is not at hand.
std::vector<isa::LeastBudget> least_budgets(const Arch& arch, const Input& input, BuildOptions options,
                                            const Build& build);

}  // namespace gpusim::sim
