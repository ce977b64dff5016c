// Branches, calls, convergence, barriers and waits; and the functions of the device runtime.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules control_rules();

}  // namespace gpusim::isa::sass
