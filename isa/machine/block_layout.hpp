// The final order of blocks, once all registers are assigned.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Drops empty blocks, and inverts branches or adds jumps so that each branch falls through to its second successor.
void lay_out_blocks(Function& function);

}  // namespace gpusim::isa
