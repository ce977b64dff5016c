// The video instructions, which current GPUs also compute with ordinary arithmetic.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules video_rules();

}  // namespace gpusim::isa::ptx
