// Choosing values to spill everywhere, from their first write to their last read, as allocators do that split no live
// ranges.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Poletto and Sarkar, "Linear Scan Register Allocation" (TOPLAS 1999): a live range is one interval without holes, and
// when registers run out the interval that ends last is spilled.
ValueMap<bool> linear_scan_spills(const Function& function, const Stage& stage, const ValueMap<bool>& pinned);

// Chaitin's rule: the first to be spilled are those whose reads and writes cost least for the values that they
// interfere with. A wgmma's accumulators go together. Neither method spills a value that is pinned.
ValueMap<bool> cheapest_spills(const Function& function, const Stage& stage, const ValueMap<bool>& recomputable,
                               const ValueMap<bool>& pinned);

}  // namespace gpusim::isa
