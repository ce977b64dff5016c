// Choosing values to spill everywhere, from their first write to their last read, as allocators do that split no live
// ranges.
#pragma once

#include <vector>

#include "isa/alloc/evictions.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/stage.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {

// Poletto and Sarkar, "Linear Scan Register Allocation" (TOPLAS 1999): a live range is one interval without holes, and
// when registers run out the interval that ends last is spilled.
ValueMap<bool> linear_scan_spills(const Function& function, const SpillFacts& facts, int limit,
                                  const ValueMap<bool>& pinned);

// Chaitin's rule: the first to be spilled are those whose reads and writes cost least for the values that they
// interfere with. A wgmma's accumulators go together. Neither method spills a value that is pinned.
class CheapestSpills {
 public:
  // Values that are written and read by the same instructions, such as the halves of a pair, are spilled together.
  struct Candidate {
    ValueList values;
    Lifetime gaps;  // between its reads and writes, where a spill frees its registers
    double cost_per_degree = 0;
  };

  CheapestSpills(const Function& function, const Stage& stage, const SpillFacts& facts, const EvictionRules& rules,
                 const ValueMap<Lifetime>& lifetimes);

  ValueMap<bool> to_fit(int limit) const;

 private:
  const Function& function_;
  const SuppliedSpills* supplied_;
  std::vector<int> live_;  // by point
  std::vector<Candidate> ranked_;
};

}  // namespace gpusim::isa
