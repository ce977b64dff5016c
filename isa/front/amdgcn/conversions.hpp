// Vector conversions.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules conversion_rules();

}  // namespace gpusim::isa::amdgcn
