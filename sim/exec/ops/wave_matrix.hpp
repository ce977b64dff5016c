// Matrix products over a whole wave, with the layouts of AMD's matrix cores.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

Handler wave_matrix_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
