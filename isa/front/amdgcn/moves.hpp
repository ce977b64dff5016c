// Moves: between registers and their banks, by an index in M0, and between lanes.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules move_rules();

}  // namespace gpusim::isa::amdgcn
