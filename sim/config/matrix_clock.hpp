// Some GPUs lower the SMs' clock for a kernel that uses the matrix unit, while L2 and DRAM keep theirs.
#pragma once

#include "isa/ir/program.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::sim {

bool has_matrix_products(const isa::Program& program);

// The GPU as it runs the program: its clock, and the memory system's figures in cycles of that.
Arch as_clocked_for(Arch arch, const isa::Program& program);

}  // namespace gpusim::sim
