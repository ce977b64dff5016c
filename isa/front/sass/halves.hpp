// Arithmetic on pairs of f16 and bf16.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules half_rules();

}  // namespace gpusim::isa::sass
