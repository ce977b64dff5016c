// Which parts of a kernel run under which role's register budget.
#pragma once

#include <functional>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// The budget at each block's entry, for a launch with `at_launch`. Where paths through different roles join, the
// smaller holds.
BlockMap<int> find_entry_budgets(const Function& function, int at_launch);

// The same at each block's end.
BlockMap<int> find_exit_budgets(const Function& function, int at_launch);

// Visits the instructions that may run under the budget that `role` sets, or with null under that of the launch.
void for_each_under_budget(const Function& function, const Instruction* role,
                           const std::function<void(const Instruction&)>& visit);

// Visits the roles that may end that budget by setting another.
void for_each_next_role(const Function& function, const Instruction* role,
                        const std::function<void(const Instruction&)>& visit);

}  // namespace gpusim::isa
