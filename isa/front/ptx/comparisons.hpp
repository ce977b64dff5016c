// Comparisons and selections.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules comparison_rules();

// Reads a comparison's suffix; `type` becomes unsigned for lo, ls, hi and hs.
Mode take_comparison(Lowering& in, Type& type);

}  // namespace gpusim::isa::ptx
