#include "isa/alloc/colourable.hpp"

#include <algorithm>

#include "isa/alloc/demand.hpp"
#include "isa/alloc/plan.hpp"
#include "isa/alloc/spill.hpp"

namespace gpusim::isa {
namespace {

// Each round frees one more register, and these are enough for the widest aligned tuple. Moves do the rest.
constexpr int kRounds = 4;

bool plan_covers_every_value(Function& function, const Stage& stage, BankAnalyses& analyses) {
  const ValueMap<Lifetime>& lifetimes = analyses.lifetimes();
  std::vector<ValueId> live;
  for (const ValueId value : value_ids(function)) {
    if (!lifetimes[value].empty()) live.push_back(value);
  }
  const Plan plan = plan_registers(function, stage, analyses, stage.limit);
  return std::ranges::none_of(live, [&](ValueId value) { return plan.registers[value] == kNoRegister; });
}

}  // namespace

int spill_until_colourable(Function& function, const Stage& stage, BankAnalyses& analyses) {
  Spiller spiller(function, stage, analyses);
  Stage tighter = stage;
  std::optional<Evictions> evictions = spiller.choose(tighter);
  if (!evictions) return spiller.peak();
  const int least = std::max(stage.limit - kRounds, least_registers(function, analyses).count);
  while (evictions && tighter.limit > least) {
    Function tried = function;
    BankAnalyses of_tried(tried, stage.bank);
    insert_spill_code(tried, tighter, *evictions, analyses.occurrences(), of_tried);
    if (plan_covers_every_value(tried, stage, of_tried)) {
      function = std::move(tried);
      analyses.adopt(of_tried);
      return spiller.peak();
    }
    --tighter.limit;
    evictions = spiller.choose(tighter);
  }
  if (evictions) insert_spill_code(function, tighter, *evictions, analyses.occurrences(), analyses);
  return spiller.peak();
}

}  // namespace gpusim::isa
