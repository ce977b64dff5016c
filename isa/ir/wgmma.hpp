// The operands and shapes of a warpgroup's matrix product.
//
//   {d} = wgmma    a, b, accumulates, [metadata, selector,] {c}
//   {d} = wgmma_rs {a0, a1, a2, a3}, b, accumulates, [metadata, selector,] {c}
//
// The first type is that of c and d: f32, f16 or i32. The second is that of a, and b32 stands for single bits, whose
// product counts the ones of a & b. Only .sparse has metadata. Where `accumulates` is the constant false, c may be
// zeros.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

inline constexpr int kWarpgroupWarps = 4;
inline constexpr int kWgmmaRows = 64;
inline constexpr int kWgmmaDepthBytes = 32;  // of a row of a; a sparse product's b is twice as deep
inline constexpr int kWgmmaRegistersOfA = 4;
inline constexpr int kMostWgmmaColumns = 256;

// Indices into the sources.
constexpr std::size_t wgmma_b_source(Opcode opcode) { return opcode == Opcode::WgmmaRs ? kWgmmaRegistersOfA : 1; }
constexpr std::size_t wgmma_accumulates_source(Opcode opcode) { return wgmma_b_source(opcode) + 1; }
constexpr std::size_t wgmma_c_source(const Operation& product) {
  return wgmma_accumulates_source(product.opcode) + (product.flags.has(Flag::Sparse) ? 3 : 1);
}

// From the number of result registers.
MatrixShape wgmma_shape(const Operation& product, std::size_t results);

// What is wrong with the types, the flags or the number of operands.
std::optional<std::string> check_wgmma(const Instruction& product);

}  // namespace gpusim::isa
