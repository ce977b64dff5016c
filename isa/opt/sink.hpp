// Moving and repeating cheap work so that fewer values are live. Both need SSA form with banks chosen.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Moves arithmetic down to the block that first needs it, where that keeps no more registers live and enters no loop.
void sink_values(Function& function);

// In the blocks whose `peaks` of vector registers are over `limit`, stops keeping cheap values live: they are computed
// again in each block that reads them.
// Gives whether it changed anything.
bool rematerialize(Function& function, const BlockMap<int>& peaks, int limit);

}  // namespace gpusim::isa
