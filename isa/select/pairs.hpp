// 64-bit values on a machine of 32-bit registers. Both passes need SSA form.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Rewrites 64-bit phis, logic, selects, shifts and extensions as work on words.
void narrow_pairs(Function& function);

// Makes each pair two values of a word, after which a pair is only a demand for adjacent registers.
void split_pairs(Function& function);

}  // namespace gpusim::isa
