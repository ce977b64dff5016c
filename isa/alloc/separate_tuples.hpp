// Copies that make the demands of tuples compatible.
#pragma once

#include "isa/alloc/bank_analyses.hpp"
#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Copies operands where a value cannot stand in all the tuples that name it, and around the calling convention.
void separate_tuples(Function& function, const Stage& stage, BankAnalyses& analyses);

}  // namespace gpusim::isa
