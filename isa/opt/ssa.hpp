// Into static single assignment form and out of it.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Needs a canonical graph without guards. A value that is read before any write reads as zero. Values that are in SSA
// form already, phis included, stay as they are.
void enter_ssa(Function& function);

// Replaces phis and kept results by copies.
// The copies are many and naive: coalescing removes them. Needs pairs split into words.
void leave_ssa(Function& function);

}  // namespace gpusim::isa
