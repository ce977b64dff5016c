// What an allocated program uses, read off its code.
#pragma once

#include "isa/compile.hpp"

namespace gpusim::isa {

AllocationSummary summarise(const Program& program, const Target& target);

// Throws InputError unless an allocated program is one kernel, first, and functions whose symbols are all resolved.
void require_runnable(const Program& program);

// Throws InputError if a program that was allocated earlier cannot run on the target.
void require_fit(const Program& program, const Target& target);

}  // namespace gpusim::isa
