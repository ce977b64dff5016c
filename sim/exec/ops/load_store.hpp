// Loads, stores and asynchronous copies.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler load_store_handler(const isa::Instruction& instruction, HostSimd simd);
// What wraps the handler of a volatile load or store; null for any other instruction.
Handler volatile_handler(const isa::Instruction& instruction);

}  // namespace gpusim::sim
