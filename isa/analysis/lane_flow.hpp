// How a wave takes its lanes through a function. It always runs the earliest block that has lanes waiting, so that they
// reconverge at the first chance (Diamos et al., "SIMD Re-Convergence at Thread Frontiers", MICRO 2011).
#pragma once

#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// A thread frontier: a sorted list of blocks at which lanes may be parked.
using Frontier = std::vector<BlockId>;

struct LaneFlow {
  // By block: whether its branch may send lanes both ways.
  BlockMap<bool> diverges;
  // By block: where other lanes may wait while it runs.
  BlockMap<Frontier> waiting;
  // By block: whether lanes may be parked for it.
  BlockMap<bool> resumes;
};

// The blocks must be in canonical order.
LaneFlow analyse_lane_flow(const Function& function, BlockMap<bool> diverges);

// Of a branch's two successors, the one whose lanes leave EXEC if it diverges: one that only ends, else the later one.
int leaving_side(const Function& function, BlockId block);

Frontier with_block(Frontier frontier, BlockId block);

}  // namespace gpusim::isa
