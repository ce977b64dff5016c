// How the driver divides an SM's array between shared memory and L1.
#pragma once

#include "isa/target/occupancy.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::sim {

// The size of L1 once shared memory has taken its carve-out.
int l1_bytes_left(const Arch& arch, const isa::Usage& usage, const isa::Occupancy& occupancy);

}  // namespace gpusim::sim
