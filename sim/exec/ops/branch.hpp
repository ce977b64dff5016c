// Handlers for branches, and for the lanes that they part.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null for an instruction of another family.
Handler branch_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
