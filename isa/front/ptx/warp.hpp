// Votes, shuffles, matches and reductions across a warp.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules warp_rules();

}  // namespace gpusim::isa::ptx
