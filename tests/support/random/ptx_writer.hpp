// A random program as PTX, so that ptxas can compile it too. It knows only what the generator writes.
#pragma once

#include <string>

#include "isa/ir/program.hpp"

namespace gpusim::test {

std::string write_ptx(const isa::Program& parsed);

}  // namespace gpusim::test
