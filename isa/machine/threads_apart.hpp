// Code whose lanes part at run time, in place of EXEC masks. docs/design/passes.md says when and how.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// In place of lowering masks: every branch stays a branch.
void keep_branches(Function& function);

// For laid-out code: where lanes meet again, where they wait for each other, and where they give way.
void insert_convergence(Function& function);

}  // namespace gpusim::isa
