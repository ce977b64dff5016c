// Runs a whole launch with no timing.
#pragma once

#include <cstdint>

#include "sim/exec/execution.hpp"

namespace gpusim::sim {

// Returns how often each instruction was executed, by pc. Throws KernelFault.
std::vector<std::uint64_t> run_functional(Execution& execution, const BlockProgress& progress = {});
// The same for the first block alone, with the others of its cluster.
std::vector<std::uint64_t> run_first_cluster(Execution& execution);

}  // namespace gpusim::sim
