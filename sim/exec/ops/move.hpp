// Moves, selects, special registers and the logic of predicates.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler move_handler(const isa::Instruction& instruction, HostSimd simd);
bool moves_predicate(const isa::Instruction& mov);

}  // namespace gpusim::sim
