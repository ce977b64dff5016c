// A launch that a program made, on a program that may since have been edited or built again.
#pragma once

#include <string>

#include "sim/input/input.hpp"

namespace gpusim::sim {

// Leaves out the variables that the program no longer has, and adds notes on what may not hold any more. Does nothing
// unless the launch says `captured`. Throws InputError.
void fit_capture(Input& input);

// Has every build put the variables that have an `address` there. Throws InputError.
void pin_variables(Input& input);

// A sentence, if the kernel's parameters are not those that the launch was captured with.
std::string change_of_parameters(const isa::Function& kernel, const isa::LaunchSpec& launch);

// A sentence, if the program's data may hold addresses of its functions. Those of virtual tables are made afresh.
std::string caveat_of_function_pointers(const isa::Program& program);

}  // namespace gpusim::sim
