// Conversion to static single assignment (SSA) form.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Needs a canonical graph without guards. A value that is read before any write reads as zero. Values that are in SSA
// form already, phis included, stay as they are.
void enter_ssa(Function& function);

}  // namespace gpusim::isa
