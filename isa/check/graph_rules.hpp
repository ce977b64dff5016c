// The verifier's rules on the control-flow graph and on SSA form. Each relies on those declared before it, and none on
// the analyses that passes use.
#pragma once

#include "isa/check/violation.hpp"

namespace gpusim::isa {

Verdict verify_terminators(const Function& function);
Verdict verify_fall_through(const Function& function);
Verdict verify_predecessors(const Function& function);
Verdict verify_canonical(const Function& function);

// Also relies on every operand naming a value that exists.
Verdict verify_ssa(const Function& function);

}  // namespace gpusim::isa
