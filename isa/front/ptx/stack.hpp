// alloca, stacksave and stackrestore.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

// At the start of a function: nothing is allocated yet.
void clear_stack(Lowering& in);

Rules stack_rules();

}  // namespace gpusim::isa::ptx
