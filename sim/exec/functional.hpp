// Runs a whole launch with no timing.
#pragma once

#include <cstdint>

#include "sim/exec/execution.hpp"

namespace gpusim::sim {

// Returns how often each instruction was executed, by pc. Throws KernelFault.
std::vector<std::uint64_t> run_functional(Execution& execution, const BlockProgress& progress = {});

}  // namespace gpusim::sim
