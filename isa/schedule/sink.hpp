// Code sinking, which shortens live ranges across blocks.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Moves arithmetic down to the block that first needs it, where that keeps no more registers live and enters no loop.
// Needs SSA form with banks chosen.
void sink_values(Function& function);

}  // namespace gpusim::isa
