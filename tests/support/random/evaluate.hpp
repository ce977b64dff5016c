// One lane's worth of arithmetic, by the simulator's own handlers.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/ir/instruction.hpp"

namespace gpusim::sim {

// The results of a Pure instruction, given the raw bits of its sources (0 or 1 for a predicate). It applies the
// operands' `negate` and `absolute`, and ignores the guard.
std::array<std::uint64_t, 2> evaluate(const isa::Instruction& instruction, std::span<const std::uint64_t> sources);

}  // namespace gpusim::sim
