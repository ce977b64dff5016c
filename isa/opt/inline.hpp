// Inlining, on virtual code without guards.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Indirect and recursive calls stay calls, and so do those to or from separately compiled functions. Functions that
// nothing calls any more are left for extract_kernel to drop.
void inline_calls(Program& program);

}  // namespace gpusim::isa
