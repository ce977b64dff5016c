// Instructions at which the lanes of a member mask meet, although they may come to different ones.
#pragma once

#include <span>

#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// Wraps Op::inner. It faults where lanes that share one program counter would have had to trade values across a branch.
Step meet(const Op& op, Wave& wave, LaneMask lanes);

// The groups have all come to such an instruction, each to its own. Works out what each will get there.
void trade_values(Wave& wave, std::span<const LaneGroup* const> groups);

}  // namespace gpusim::sim
