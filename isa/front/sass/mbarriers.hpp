// Arrivals at an mbarrier, waits for it, and the stores that complete onto one.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules mbarrier_rules();

}  // namespace gpusim::isa::sass
