// Lowering of divergent control flow: from the graph that one lane follows to the graph that the whole wave does.
#pragma once

#include "isa/target/target.hpp"

namespace gpusim::isa {

// Lanes that take the later side of a divergent branch are parked in a mask, one for each block that lanes wait for,
// and resumed when the wave gets there. The masks are new values of the convergence bank, or of the scalar bank where
// there is none. Needs a canonical graph out of SSA form, with every per-lane register assigned, and leaves a canonical
// graph.
void lower_masks(Function& function, const Target& target);

}  // namespace gpusim::isa
