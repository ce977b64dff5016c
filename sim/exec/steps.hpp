// Handlers for a machine instruction that stands for several steps.
#pragma once

#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Runs Op::steps in the lanes that the guard chose before the first, or that a step has made EXEC since.
Step run_steps(const Op& op, Wave& wave, LaneMask lanes);

// The same with no checks, where every step runs in the active lanes and none changes them.
Step run_plain_steps(const Op& op, Wave& wave, LaneMask lanes);
bool has_plain_steps(const Op& op);

// For an instruction that reads a register before the wait for its result.
Step refuse_unwaited_source(const Op& op, Wave& wave, LaneMask lanes);

}  // namespace gpusim::sim
