// The verifier's rules on single instructions and their operands.
#pragma once

#include "isa/check/verifier.hpp"
#include "isa/check/violation.hpp"

namespace gpusim::isa {

// That instructions have the operands that their opcodes take, and that these exist. Other rules rely on it.
Verdict verify_operands_exist(const Program& program, const Function& function);

// Those rules of the promised form that one instruction can break.
Verdict verify_instructions(const Promise& promise, const Function& function);

// The rule VectorsFit.
Verdict verify_pressure(const Promise& promise, const Function& function);

}  // namespace gpusim::isa
