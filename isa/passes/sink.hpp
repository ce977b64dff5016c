// Moving and repeating cheap work so that fewer values are live. Both need SSA form with banks chosen.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Moves arithmetic down to the block that first needs it, where that keeps no more registers live and enters no loop.
void sink_values(Function& function);

// Where more than `limit` vector registers are live, computes cheap values again in each block that reads them.
void rematerialize(Function& function, int limit);

}  // namespace gpusim::isa
