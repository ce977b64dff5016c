// Texture fetches.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules texture_rules();

}  // namespace gpusim::isa::sass
