// Facts about the call graph.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// By function: whether it can call itself, directly or not.
std::vector<bool> find_recursive(const Program& program);

// By function: whether every call to it is a direct one, from code that is compiled along with it, and not recursive.
std::vector<bool> find_internal_functions(const Program& program);

// Callees before their callers, but for cycles.
std::vector<std::uint32_t> bottom_up_order(const Program& program);

}  // namespace gpusim::isa
