// Which register bank holds each value.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa {

struct BankRules {
  bool uniformity = true;  // if false, every value is taken to differ between lanes
  bool accumulates_in_agprs = false;
  bool parts_lanes = false;  // lanes at different places cannot share a scalar register
};

// Also marks the branches that diverge. Needs SSA form with pairs split into words.
void choose_banks(Function& function, const Target& target, const BankRules& rules);

}  // namespace gpusim::isa
