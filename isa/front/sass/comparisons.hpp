// Comparisons, and logic on predicates.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

// LT, GEU, NAN and the like.
Mode take_comparison(Translation& in);
// AND, OR or XOR, by which a comparison is combined with a predicate.
Opcode take_combination(Translation& in);

Rules comparison_rules();

}  // namespace gpusim::isa::sass
