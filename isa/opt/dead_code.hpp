// Removing what nothing reads.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Needs SSA form.
void remove_dead_code(Function& function);

}  // namespace gpusim::isa
