// Atomics. Lanes take their turns from the lowest up.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler atomic_handler(const isa::Instruction& instruction, HostSimd simd);

// What an atomic leaves in memory that held `old`. Values are zero-extended from the operation's type.
std::uint64_t updated(const isa::Operation& operation, bool flushes, std::uint64_t old, std::uint64_t b,
                      std::uint64_t c);

}  // namespace gpusim::sim
