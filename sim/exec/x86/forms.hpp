// The commonest forms of arithmetic, written with the host's vectors, where a loop over lanes compiles to slow code.
// Each gives the same bits as the general handler in ../ops, which defines the operation.
#pragma once

#include "sim/exec/host_simd.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// For an instruction that has a general handler. Null where that one is to run.
Handler avx2_form(const isa::Instruction& instruction);
Handler avx512_form(const isa::Instruction& instruction);

inline Handler host_form([[maybe_unused]] const isa::Instruction& instruction, [[maybe_unused]] HostSimd simd) {
#ifdef __x86_64__
  if (simd == HostSimd::Avx512) return avx512_form(instruction);
  if (simd == HostSimd::Avx2) return avx2_form(instruction);
#endif
  return nullptr;
}

}  // namespace gpusim::sim
