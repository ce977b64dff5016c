// Keeping a program's own accesses to accumulators in flight, so that they fault as they are written.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Puts a `touch` of the accumulator ahead of each instruction that may read or overwrite one in flight. Renaming and
// scheduling would otherwise hide the mistake. Needs canonical form, before SSA.
void mark_touches(Function& function);

}  // namespace gpusim::isa
