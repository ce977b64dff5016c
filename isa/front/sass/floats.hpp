// Arithmetic on f32 and f64, and the special function unit.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules float_rules();

}  // namespace gpusim::isa::sass
