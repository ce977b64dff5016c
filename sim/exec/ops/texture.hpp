// Texture fetches, as the CUDA programming guide's appendix on texture fetching defines them.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler texture_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
