// Threads scheduled apart: the lanes of a wave part into groups, of which one runs at a time, and meet again.
// docs/design/machine-code.md has the rules. Each of these may change the wave's pc and its active lanes.
#pragma once

#include <cstdint>

#include "sim/exec/wave.hpp"

namespace gpusim::sim {

inline bool is_diverged(const Wave& wave) { return !wave.divergence.groups.empty(); }
LaneMask lanes_in_groups(const Wave& wave);

// Some of the active lanes will go on at `pc` later.
void split_off(Wave& wave, LaneMask lanes, std::uint32_t pc);
// Runs another group, now that no lane is active. Throws Deadlock if all wait for each other.
void switch_group(Wave& wave);

// Runs the earliest of the groups that are ready, which needs no mask where the code is in topological order.
void converge(Wave& wave);
void rejoin(Wave& wave, RowRef mask);
void leave_convergence(Wave& wave, LaneMask lanes, RowRef mask);
void yield_lanes(Wave& wave);
bool has_runnable_group(const Wave& wave);
// As a yield, but a rejoin still waits for the active lanes.
void let_ready_groups_run(Wave& wave);

// The active lanes wait for those that their rows of `members` name. `state` is one of the three that sync.
void sync_lanes(Wave& wave, RowRef members, LaneGroup::State state);
void end_collective(Wave& wave);

// A block's barrier counts whole warps, so the active lanes wait for the rest and then execute it again.
void gather_for_barrier(Wave& wave);
// Lanes that came from different barrier instructions part again.
void part_after_barrier(Wave& wave);

}  // namespace gpusim::sim
