// Whether a function's lanes may have to wait for each other at different places, which EXEC masks cannot give.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Whether the function has an instruction that meets lanes, or a poll: an atomic, a volatile load, or a test of an
// mbarrier.
bool involves_other_lanes(const Function& function);

// Whether the function has a vote, a shuffle or the like that names no members, and so takes the lanes that masks would
// have brought together.
bool counts_on_lockstep(const Function& function);

// Of a whole program.
struct LaneUse {
  bool callees_involve_lanes = false;  // any call may lead to an instruction that does
  bool counts_on_lockstep = false;     // so no lane may yield to those that wait for it
};

// Needs SSA form, with the branches that diverge marked.
bool needs_threads_apart(const Function& function, LaneUse use);

// Sets Instruction::may_spin on the polls of each loop that branches on one. Needs SSA form.
void mark_spinning_polls(Function& function, LaneUse use);

}  // namespace gpusim::isa
