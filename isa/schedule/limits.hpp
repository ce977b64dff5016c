// How many registers the scheduler may spend on hiding latency.
#pragma once

#include "isa/options/budget.hpp"
#include "isa/options/mechanisms.hpp"

namespace gpusim::isa {

struct ScheduleLimits {
  BankCounts registers{};
  int role_reserve = 0;    // the part of a role's own budget that the scheduler leaves alone
  bool is_at_cap = false;  // whether the vector limit is all that the budget allows
};

// `peak` is the least vector pressure that the worst block of the functions under this budget can be scheduled with.
ScheduleLimits choose_limits(const Target& target, const Mechanisms& mechanisms, const Budget& budget, int peak);

}  // namespace gpusim::isa
