// Conversions between types, and those that pack their results.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

// The byte or the half of a register that a suffix such as .B2 or .H1 chooses, in the low bits.
Operand chosen_part(Translation& in, Term& term);

Rules conversion_rules();

}  // namespace gpusim::isa::sass
