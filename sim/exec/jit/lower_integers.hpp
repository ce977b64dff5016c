// Integers of 32 and 64 bits, and operations on bits, as nodes that give what ../ops/integer.cpp gives.
#pragma once

#include "sim/exec/jit/row_values.hpp"

namespace gpusim::sim {

// False if the operation has no such nodes.
bool lower_integers(RowValues& rows, const Op& op);

}  // namespace gpusim::sim
