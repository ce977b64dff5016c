// Register assignment, once spilling has made room.
#pragma once

#include "isa/alloc/bank_analyses.hpp"
#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Replaces the bank's values by registers, moving them about where tuples and calls leave no other choice. Gives the
// number of registers used.
int assign(Function& function, const Stage& stage, BankAnalyses& analyses);

}  // namespace gpusim::isa
