// What a program must keep to in order to run on a target.
#pragma once

#include "isa/target/target.hpp"

namespace gpusim::isa {

// Throws InputError if the function needs hardware that the target lacks.
void require_hardware(const Program& program, const Function& function, const Target& target);

// Throws InputError unless an allocated program is one kernel, first, and functions whose symbols are all resolved.
void require_runnable(const Program& program);

// Throws InputError if a program that was allocated earlier cannot run on the target.
void require_fit(const Program& program, const Target& target);

}  // namespace gpusim::isa
