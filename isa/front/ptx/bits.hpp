// Logic, shifts and bit fields.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules bit_rules();

}  // namespace gpusim::isa::ptx
