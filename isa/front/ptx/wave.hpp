// Operations across a whole wave. They are not PTX's: gpusim's own prelude writes them for HIP's functions.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules wave_rules();

}  // namespace gpusim::isa::ptx
