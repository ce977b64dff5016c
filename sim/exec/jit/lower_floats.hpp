// Floats that round to the nearest, as nodes that give what ../ops/float.cpp and ../ops/convert.cpp give.
#pragma once

#include "sim/exec/jit/row_values.hpp"

namespace gpusim::sim {

// Both are false if the operation has no such nodes.
bool lower_floats(RowValues& rows, const Op& op);
bool lower_conversion(RowValues& rows, const Op& op);

}  // namespace gpusim::sim
