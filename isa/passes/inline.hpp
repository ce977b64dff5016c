// Optimisation across functions, on the virtual form without guards. Separately compiled functions take no part.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Indirect and recursive calls stay calls. Functions that nothing calls any more are left for extract_kernel to drop.
void inline_calls(Program& program);

// Where every call gives a function the same constant for an argument, the function uses the constant.
void propagate_constant_arguments(Program& program);

// By function: whether every call to it is a direct one, from code that is compiled along with it, and not recursive.
std::vector<bool> find_internal_functions(const Program& program);

// Callees before their callers, but for cycles.
std::vector<std::uint32_t> bottom_up_order(const Program& program);

}  // namespace gpusim::isa
