// The spill choice of Poletto and Sarkar, "Linear Scan Register Allocation" (TOPLAS 1999): a life is one interval
// without holes, and when registers run out the interval that ends last goes to memory, whole.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

ValueMap<bool> linear_scan_spills(const Function& function, const Stage& stage);

}  // namespace gpusim::isa
