// Tells, part of the way through its run, that a tighter budget has lost to today's build.
#pragma once

#include <functional>
#include <vector>

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

// A budget is stopped only if its speed-up over today's build is known to be less. As in tools/validate/advice.py.
inline constexpr double kLeastContender = 0.9;

// For the mean block of a run.
struct WorkDone {
  double issue_cycles = 0;
  double kernel_issue_cycles = 0;  // without spill code, so that a tighter budget has about as many, or more
  double wave_cycles = 0;
};

struct RunHistory {
  std::uint64_t first_block_instructions = 0;  // if known
  std::vector<WorkDone> work;                  // from the run's start to its end
};

// Today's build, timed to the end.
struct Yardstick {
  Timing timing;
  RunHistory history;
};

// Fills `history`, which must outlive the run, and never stops it.
Cutoff recording_into(RunHistory& history, std::uint64_t grid_blocks);

// Where it stops a run depends only on simulated time. `yardstick` is asked at each check, and gives null to let the
// run go on. `arch` must outlive the run.
Cutoff stopping_once_lost(const Arch& arch, int waves_per_sm, std::function<const Yardstick*()> yardstick);

}  // namespace gpusim::sim
