// Adds instructions to a LaneGraph. The handlers in ../ops define what each does, and the nodes give the same bits.
#pragma once

#include "sim/exec/jit/row_values.hpp"

namespace gpusim::sim {

// False if the instruction must be left to its handler, and then the rows are of no more use. `warps` are those of a
// wave, for each of which the graph is run.
bool lower_instruction(RowValues& rows, const Code& code, std::uint32_t pc, std::uint32_t warps);

}  // namespace gpusim::sim
