// Fetches from HIP's texture objects.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules image_rules();

}  // namespace gpusim::isa::amdgcn
