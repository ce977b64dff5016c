// Whether a function's lanes may have to wait for each other at different places, which EXEC masks cannot give.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Whether the function has an instruction that meets lanes, or a poll: an atomic or a volatile load.
bool involves_other_lanes(const Function& function);

// Needs SSA form, with the branches that diverge marked. `callees_involve_lanes` says whether any call may lead to such
// an instruction.
bool needs_threads_apart(const Function& function, bool callees_involve_lanes);

// Sets Instruction::may_spin on the polls of each loop that branches on one. Needs SSA form.
void mark_spinning_polls(Function& function, bool callees_involve_lanes);

}  // namespace gpusim::isa
