// Operations across lanes. PTX's act on each 32-lane half alone, so results do not depend on the wave's size.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler cross_lane_handler(const isa::Instruction& instruction, HostSimd simd);

// The lanes whose values a shuffle gives to these.
LaneMask lanes_shuffled_from(const Op& op, const Wave& wave, LaneMask lanes);

}  // namespace gpusim::sim
