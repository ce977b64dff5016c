// Loads, stores, atomics, textures, asynchronous copies and the conversion of addresses.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules memory_rules();

}  // namespace gpusim::isa::ptx
