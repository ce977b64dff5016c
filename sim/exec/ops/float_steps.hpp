// The steps into which vendors' compilers break division, roots and other functions.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

Handler float_step_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
