// Lengthening the live ranges of a wgmma's operands to the wait that covers it. Not for SSA form.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Puts a `hold` of each wgmma's operands wherever it completes. On an edge that joins a path on which they are in
// flight, a `reserve` starts those that are not live otherwise, so that they are not live any earlier.
void hold_until_complete(Function& function);

// Holds only the late sources, and only across their wgmma, so that its results get other registers.
void hold_across_issue(Function& function);

void drop_holds(Function& function);

// The most that the stage has registers for wherever they are live, with room to work beside them.
Stage::Pins choose_pins(const Function& function, const Stage& stage);

ValueMap<bool> find_pinned(const Function& function, Stage::Pins pins);

}  // namespace gpusim::isa
