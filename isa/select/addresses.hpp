// Selection of addressing modes, in SSA form.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Folds offsets into accesses, finds the space of generic ones, and turns loads of parameters and constants into
// operands where the machine reads those at no cost.
void select_addresses(Function& function, const Traits& traits);

}  // namespace gpusim::isa
