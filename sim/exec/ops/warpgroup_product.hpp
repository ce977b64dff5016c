// The arithmetic of wgmma.
#pragma once

#include <span>

#include "sim/exec/host_simd.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// Computes the products that the four waves have yet to commit, by the first wave's descriptors, which must be valid.
void multiply_uncommitted(std::span<Wave> warpgroup, HostSimd simd);

}  // namespace gpusim::sim
