// Choosing values to live in memory from their first write to their last read, as allocators that do not split do.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Poletto and Sarkar, "Linear Scan Register Allocation" (TOPLAS 1999): a life is one interval without holes, and when
// registers run out the interval that ends last goes.
ValueMap<bool> linear_scan_spills(const Function& function, const Stage& stage);

// Chaitin's rule: those go first whose reads and writes cost least for the crowding that they cause.
ValueMap<bool> cheapest_spills(const Function& function, const Stage& stage, int limit,
                               const ValueMap<bool>& recomputable);

}  // namespace gpusim::isa
