// Rematerialization ahead of scheduling: cheap values are computed again instead of staying live.
#pragma once

#include <functional>

#include "isa/analysis/liveness.hpp"

namespace gpusim::isa {

// The vector registers that a block needs beyond its budget.
using ExcessIn = std::function<int(BlockId)>;

// Relieves the blocks that have an excess, by recomputing values in each block that reads them. Gives whether it
// changed anything. Needs SSA form with banks chosen, and the liveness of all values.
bool rematerialize(Function& function, const Liveness& liveness, const ExcessIn& excess_in);

}  // namespace gpusim::isa
