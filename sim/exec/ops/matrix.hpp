// Matrix loads, stores and products, with the fragment layouts of the PTX manual's mma section.
//
// Lane 4g + t of a warp holds, of each 8-row tile of A, C and D, the t-th piece of row g, and of B the t-th piece of
// column g. A piece is one register of A or B, or two elements of C or D.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler matrix_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
