// Branches, calls and returns.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules control_rules();

// A function's prologue, which receives its parameters, and its return.
void enter_function(Lowering& in);
void leave_function(Lowering& in);

}  // namespace gpusim::isa::ptx
