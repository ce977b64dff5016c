// Optimisation across functions, on the virtual form without guards. Separately compiled functions take no part.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Indirect and recursive calls stay calls. Functions that nothing calls any more are left for extract_kernel to drop.
void inline_calls(Program& program);

// Where every call gives a function the same constant for an argument, the function uses the constant.
void propagate_constant_arguments(Program& program);

}  // namespace gpusim::isa
