// Float arithmetic with .rz, .rm or .rp.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction has no such suffix, or if its result is exact or an approximation, which ignore it.
Handler directed_float_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
