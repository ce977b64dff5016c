// Tensor maps that a kernel makes or changes.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules tensor_map_rules();

}  // namespace gpusim::isa::ptx
