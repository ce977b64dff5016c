// Promotion of local variables from memory to values (scalar replacement of aggregates).
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Turns each word of a local variable into a value, if the variable's address only ever reaches loads and stores
// at offsets that are known. Needs SSA form, with variables still named, and keeps it.
void promote_locals(const Program& program, Function& function);

}  // namespace gpusim::isa
