// Spilling: stores, reloads and rematerialization that bring register pressure down to the limit.
#pragma once

#include <optional>

#include "isa/alloc/spill_code.hpp"
#include "isa/alloc/supplied_spills.hpp"
#include "isa/alloc/whole_spills.hpp"

namespace gpusim::isa {

// Analyses a function once, however many limits are tried. The function must not change meanwhile.
class Spiller {
 public:
  Spiller(const Function& function, const Stage& stage, BankAnalyses& analyses);

  int peak() const { return peak_; }
  // Nothing if every value keeps its register. `stage` may differ from the first in its limit.
  std::optional<Evictions> choose(const Stage& stage);

 private:
  bool surely_fits(const Stage& stage) const;

  const Function& function_;
  BankAnalyses& analyses_;
  const Liveness& liveness_;
  const Pressure pressure_;
  int peak_;
  // These are found when first needed.
  std::optional<NextUses> uses_;
  std::optional<EvictionRules> rules_;
  std::optional<SuppliedSpills> supplied_;
  std::optional<CheapestSpills> cheapest_;
};

// Gives the peak pressure before spilling.
int spill(Function& function, const Stage& stage, BankAnalyses& analyses);

}  // namespace gpusim::isa
