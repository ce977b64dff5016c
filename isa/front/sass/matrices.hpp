// Matrix products, and the moves of their fragments.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules matrix_rules();

}  // namespace gpusim::isa::sass
