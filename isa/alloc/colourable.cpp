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

int spill_until_colourable(Function& function, const Stage& stage) {
  Spiller spiller(function, stage);
  Stage tighter = stage;
  std::optional<Evictions> evictions = spiller.choose(tighter);
  if (!evictions) return spiller.peak();
  const int least = std::max(stage.limit - kRounds, least_registers(function, stage.bank).count);
  while (evictions && tighter.limit > least) {
    Function tried = function;
    insert_spill_code(tried, tighter, *evictions);
    if (plan_covers_every_value(tried, stage)) {
      function = std::move(tried);
      return spiller.peak();
    }
    --tighter.limit;
    evictions = spiller.choose(tighter);
  }
  if (evictions) insert_spill_code(function, tighter, *evictions);
  return spiller.peak();
}

}  // namespace gpusim::isa
