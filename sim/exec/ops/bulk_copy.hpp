// The instructions of the copy engine.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null for any other instruction.
Handler bulk_copy_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
