// Functions that are compiled together under one budget, from the virtual form to allocated code.
#pragma once

#include <vector>

#include "isa/alloc/budget.hpp"

namespace gpusim::isa {

struct Group {
  std::vector<std::uint32_t> functions;  // callees first
  // By function of the program: whether it needs no standard convention, since all its callers are in the group.
  std::vector<bool> internal;
  // Whether static variables have their addresses; if not, the code keeps their names for the linker.
  bool is_laid_out = true;
};

// Calls must be lowered already. It may add notes to the budget.
void compile_group(Program& program, const Group& group, const Target& target, const CompileOptions& options,
                   Budget& budget);

}  // namespace gpusim::isa
