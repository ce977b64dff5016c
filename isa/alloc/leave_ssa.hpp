// Conversion out of SSA form.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Replaces phis by copies, and makes each guarded result start as a copy of the value that it keeps. The copies are
// many and naive: coalescing removes them. Needs pairs split into words.
void leave_ssa(Function& function);

}  // namespace gpusim::isa
