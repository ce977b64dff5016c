// Vector sums, products and extremes, of integers and floats, single or packed.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules arithmetic_rules();

}  // namespace gpusim::isa::amdgcn
