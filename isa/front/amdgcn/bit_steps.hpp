// Steps on bits that the scalar and the vector ALU share.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

// Both give -1 if there is no such bit. From the top, a signed type looks for the first that differs from its sign.
Operand first_bit_from_top(Translation& in, Type type, Operand value);
Operand first_bit_from_bottom(Translation& in, Type type, Operand value);

// `count` ones from bit `position`.
Operand field_mask(Translation& in, Operand count, Operand position);

}  // namespace gpusim::isa::amdgcn
