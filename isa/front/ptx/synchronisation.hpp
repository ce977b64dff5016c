// A block's barriers, fences and pauses.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules synchronisation_rules();

}  // namespace gpusim::isa::ptx
