// Gives a loop with very many exits a single one.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Each exit of a loop holds a mask until the loop ends. Where there are many, a lane instead notes which it takes,
// leaves at the end of the turn, and then goes there. Needs and keeps the canonical form; not for SSA form.
void join_many_exits(Function& function);

}  // namespace gpusim::isa
