// Which values are the same in all active lanes, and so which branches can split a wave.
#pragma once

#include "isa/analysis/lane_flow.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {

struct Uniformity {
  ValueMap<bool> varies;  // between the lanes that are active at its definition
  LaneFlow flow;
};

// Needs SSA form. Unless `enabled`, everything is taken to vary.
Uniformity analyse_uniformity(const Function& function, const Loops& loops, int wave_size, bool enabled);

// Temporal divergence: whether the use is outside a loop around the definition that lanes leave in different
// iterations.
bool leaves_divergent_loop(const Function& function, const Loops& loops, const LaneFlow& flow, BlockId definition,
                           BlockId use);

}  // namespace gpusim::isa
