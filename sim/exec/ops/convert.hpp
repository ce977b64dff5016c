// Conversions. Each side is a struct: `in` gives a source's exact value in a host type, and `out` rounds one.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler convert_handler(const isa::Instruction& instruction, HostSimd simd);

}  // namespace gpusim::sim
