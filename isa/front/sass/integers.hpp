// Integer arithmetic, with its carry chains.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules integer_rules();

}  // namespace gpusim::isa::sass
