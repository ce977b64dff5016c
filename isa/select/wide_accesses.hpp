// Joins a block's loads of neighbouring words of shared memory into wide ones, where the address is known to be
// aligned.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Needs SSA form, with offsets folded into the accesses.
void join_shared_loads(Function& function);

}  // namespace gpusim::isa
