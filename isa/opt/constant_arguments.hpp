// Interprocedural constant propagation, on virtual code without guards.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Where every call gives a function the same constant for an argument, the function uses the constant. Separately
// compiled functions take no part.
void propagate_constant_arguments(Program& program);

}  // namespace gpusim::isa
