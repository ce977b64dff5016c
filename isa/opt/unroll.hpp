// Loop unrolling.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/options/mechanisms.hpp"

namespace gpusim::isa {

// Puts ahead of each counted loop of one block a copy that does several iterations at once, for as long as that many
// are left. The original loop does the remainder. Needs SSA form.
void unroll_loops(Function& function, const Mechanisms& mechanisms);

}  // namespace gpusim::isa
