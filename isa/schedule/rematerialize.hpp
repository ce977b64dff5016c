// Rematerialization ahead of scheduling: cheap values are computed again instead of staying live.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Relieves the blocks whose `peaks` of vector registers are over `limit`, by recomputing values in each block that
// reads them. Gives whether it changed anything. Needs SSA form with banks chosen.
bool rematerialize(Function& function, const BlockMap<int>& peaks, int limit);

}  // namespace gpusim::isa
