// Whether a function's lanes may have to wait for each other at different places, which EXEC masks cannot give.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// A read through which a loop may wait for another thread.
bool is_poll(const Instruction& instruction);

// Whether the function has an instruction that meets lanes, or a poll.
bool involves_other_lanes(const Function& function);

// Needs SSA form, with the branches that diverge marked. `callees_involve_lanes` says whether any call may lead to such
// an instruction.
bool needs_threads_apart(const Function& function, bool callees_involve_lanes);

}  // namespace gpusim::isa
