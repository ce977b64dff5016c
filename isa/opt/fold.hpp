// Rewrites that are always a gain: constant folding, algebraic identities and copy propagation.
#pragma once

#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {

// The rule that every rewrite applies first. Gives whether it has replaced all the instruction's results.
bool fold(Rewriter& rewriter, Instruction& instruction);

}  // namespace gpusim::isa
