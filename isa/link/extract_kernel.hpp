// What one kernel reaches of a linked program.
#pragma once

#include <string>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// The kernel, first, and the functions and variables that it reaches. Global and constant variables all stay, since a
// launch may fill or dump them. Throws InputError if it reaches what is undefined or unsupported.
Program extract_kernel(const Program& program, const std::string& kernel);

}  // namespace gpusim::isa
