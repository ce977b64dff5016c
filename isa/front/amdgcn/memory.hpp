// Global, flat, scratch, buffer and scalar memory.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules memory_rules();

}  // namespace gpusim::isa::amdgcn
