// What lanes exchange, and the special registers.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules warp_rules();

}  // namespace gpusim::isa::sass
