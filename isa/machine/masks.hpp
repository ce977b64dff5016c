// From the graph that one lane travels to the graph that the wave does.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Lanes that take the later side of a divergent branch are parked in a mask, one for each block that lanes wait for,
// and resumed when the wave gets there. The masks are new values of `bank`. Needs a canonical graph out of SSA form,
// with every register of a lane assigned, and leaves a canonical graph.
void lower_masks(Function& function, Bank bank, int wave_size);

}  // namespace gpusim::isa
