// Integer division on a machine that has no divider.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Expands 32-bit division and remainder into a reciprocal and its corrections, so that divisions by one divisor can
// share the reciprocal. Needs SSA form.
void expand_division(Function& function);

}  // namespace gpusim::isa
