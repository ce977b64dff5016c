// The instructions by which the blocks of a cluster reach and meet each other.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null for any other instruction.
Handler cluster_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
