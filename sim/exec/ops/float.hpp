// Float arithmetic that rounds to the nearest, or not at all. The other directions are in directed_float.hpp.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler float_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
