// Matrix instructions. wmma's fragments are opaque, so they are made of mma's: see sim/exec/ops/matrix.cpp.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules matrix_rules();

}  // namespace gpusim::isa::ptx
