// Moves, logic, shifts and bit fields.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules bit_rules();

}  // namespace gpusim::isa::sass
