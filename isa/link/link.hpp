// Several files as one program.
#pragma once

#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Joins virtual programs by symbol name. Throws InputError for a symbol that is defined twice.
Program link(std::vector<Program> units);

}  // namespace gpusim::isa
