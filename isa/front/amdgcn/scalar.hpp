// The scalar ALU.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules scalar_rules();

}  // namespace gpusim::isa::amdgcn
