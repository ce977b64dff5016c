// Describes the values that could be spilled to a policy that a user has supplied, and asks it to choose.
#pragma once

#include <span>
#include <vector>

#include "isa/alloc/evictions.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/options/spill_policy.hpp"

namespace gpusim::isa {

class SuppliedSpills {
 public:
  // The stage must have a policy.
  SuppliedSpills(const Function& function, const Stage& stage, const SpillFacts& facts,
                 const ValueMap<bool>& recomputable);

  // A value that is live at a point, and is next read `distance` instructions on, as NextUses counts them.
  SpillCandidate describe(ValueId value, Point at, Distance distance, bool is_stored) const;
  // Values that are spilled together, for their whole live ranges. Their next use is the next in the order of the code.
  SpillCandidate describe_range(std::span<const ValueId> values, Point at) const;

  // Both give an index into `candidates`. The spiller itself would take `built_in`.
  std::size_t choose_eviction(std::span<const SpillCandidate> candidates, std::size_t built_in, Point at,
                              int limit) const {
    return ask(false, candidates, built_in, at, limit);
  }
  std::size_t choose_range(std::span<const SpillCandidate> candidates, std::size_t built_in, Point at,
                           int limit) const {
    return ask(true, candidates, built_in, at, limit);
  }

 private:
  std::size_t ask(bool is_for_whole_range, std::span<const SpillCandidate> candidates, std::size_t built_in, Point at,
                  int limit) const;

  const Function& function_;
  const SpillPolicy& policy_;
  Bank bank_;
  ValueMap<Lifetime> lifetimes_;
  ValueMap<SpillCandidate> values_;  // with all that does not depend on the point
  ValueMap<SmallVector<Point, 4>> reads_;
  std::vector<std::uint32_t> loop_depths_;  // by instruction
};

}  // namespace gpusim::isa
