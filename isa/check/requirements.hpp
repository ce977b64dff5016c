// What a user's program must keep to in order to be compiled for a target, or to run on it.
#pragma once

#include "isa/target/target.hpp"

namespace gpusim::isa {

// Throws InputError if a virtual program has a direct call that does not match its callee, or needs missing hardware.
void require_compilable(const Program& program, const Target& target);

// Throws InputError if the function needs hardware that the target lacks.
void require_hardware(const Program& program, const Function& function, const Target& target);

// Throws InputError unless an allocated program is one kernel, first, and functions whose symbols are all resolved.
void require_runnable(const Program& program);

// Throws InputError if a program that was allocated earlier cannot run on the target.
void require_fit(const Program& program, const Target& target);

}  // namespace gpusim::isa
