// The machine's rules on what an instruction may read.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Marks the operands that need adjacent registers, and copies into a register each operand that its instruction cannot
// read where it is. Needs SSA form, with pairs split and banks chosen.
void legalise(Function& function, const Traits& traits);

}  // namespace gpusim::isa
