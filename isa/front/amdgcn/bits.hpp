// Vector logic, shifts and bit fields.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules bit_rules();

}  // namespace gpusim::isa::amdgcn
