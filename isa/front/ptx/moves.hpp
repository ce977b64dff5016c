// Moves and conversions.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules move_rules();

}  // namespace gpusim::isa::ptx
