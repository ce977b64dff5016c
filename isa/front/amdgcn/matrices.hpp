// MFMA and WMMA.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules matrix_rules();

}  // namespace gpusim::isa::amdgcn
