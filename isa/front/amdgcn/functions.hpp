// Vector functions of floats, the steps of division, and comparisons.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules function_rules();

}  // namespace gpusim::isa::amdgcn
