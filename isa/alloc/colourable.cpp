#include "isa/alloc/colourable.hpp"

#include <algorithm>

#include "isa/alloc/demand.hpp"
#include "isa/alloc/plan.hpp"
#include "isa/alloc/spill.hpp"

namespace gpusim::isa {
namespace {

// Each round frees one more register, and these are enough for the widest aligned tuple. Moves do the rest.
constexpr int kRounds = 4;

bool plan_covers_every_value(Function& function, const Stage& stage) {
  Lifetimes lifetimes = compute_lifetimes(function, in_bank(function, stage.bank));
  std::vector<ValueId> live;
  for (const ValueId value : value_ids(function)) {
    if (!lifetimes.of[value].empty()) live.push_back(value);
  }
  const Plan plan = plan_registers(function, stage, lifetimes, stage.limit);
  return std::ranges::none_of(live, [&](ValueId value) { return plan.registers[value] == kNoRegister; });
}

}  // namespace

void spill_until_colourable(Function& function, const Stage& stage) {
  const int least = std::max(stage.limit - kRounds, least_registers(function, stage.bank).count);
  for (Stage tighter = stage;; --tighter.limit) {
    Function tried = function;
    spill(tried, tighter);
    if (tried.spills.size() == function.spills.size()) return;
    if (tighter.limit <= least || plan_covers_every_value(tried, stage)) {
      function = std::move(tried);
      return;
    }
  }
}

}  // namespace gpusim::isa
