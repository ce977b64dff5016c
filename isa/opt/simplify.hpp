// The general clean-up of a function in SSA form.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Folds constants, copies and branches on constants, and removes repeated and dead instructions.
void simplify(Function& function);

}  // namespace gpusim::isa
