// Runs a virtual program one thread at a time, with no registers, masks or waves.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/ir/program.hpp"
#include "sim/input/launch_plan.hpp"

namespace gpusim::test {

// Gives the launch's one buffer, which starts as zeros. Threads wait for their warp only at cross-lane operations.
std::vector<std::uint32_t> interpret(const isa::Program& program, const sim::LaunchPlan& launch);

}  // namespace gpusim::test
