// Float arithmetic. Directed rounding is the host's: see handlers.cpp.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler float_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
