// The instructions of mbarriers.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null for any other instruction.
Handler mbarrier_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
