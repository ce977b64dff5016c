// The local data share: shared memory.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules lds_rules();

}  // namespace gpusim::isa::amdgcn
