// Which register bank holds each value, and the copies that the machine's rules then call for. Both need SSA form with
// pairs split into words.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa {

struct BankRules {
  bool uniformity = true;
  bool accumulates_in_agprs = false;
};

// Also marks the branches that diverge.
void choose_banks(Function& function, const Target& target, const BankRules& rules);

// Copies into a register each operand that its instruction cannot read where it is.
void legalise(Function& function, const Traits& traits);

}  // namespace gpusim::isa
