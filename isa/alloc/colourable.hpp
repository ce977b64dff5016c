// Chaitin's loop: spill, try to colour, and spill more if that fails. Tuples and holes in live ranges can leave a value
// without a register of its own even where pressure fits the limit.
#pragma once

#include "isa/alloc/bank_analyses.hpp"
#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Gives the peak pressure before spilling.
int spill_until_colourable(Function& function, const Stage& stage, BankAnalyses& analyses);

}  // namespace gpusim::isa
