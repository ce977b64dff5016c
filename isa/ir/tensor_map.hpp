// The 128 bytes of a CUtensorMap. The layout is an H100's, since machine code changes maps with plain stores.
// Axes count from the innermost.
#pragma once

#include <array>
#include <cstdint>

#include "isa/ir/bit_field.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::isa {

inline constexpr std::uint32_t kTensorMapBytes = 128;
inline constexpr std::uint32_t kTensorMapAlignment = 64;
inline constexpr int kMostTensorAxes = 5;

// Some bits of one of its 32-bit words.
struct TensorMapField {
  int word = 0;
  BitField bits;
};

namespace tensor_map {

inline constexpr TensorMapField kAddressLow{0, {0, 32}}, kAddressHigh{1, {0, 32}};
inline constexpr TensorMapField kIsIm2col{2, {0, 1}};
inline constexpr TensorMapField kLastAxis{2, {4, 3}};
inline constexpr TensorMapField kElement{2, {7, 4}};      // an index into kElements
inline constexpr TensorMapField kInterleave{2, {11, 2}};  // none, 16 or 32 bytes
inline constexpr TensorMapField kSwizzle{2, {13, 2}};     // none, 32, 64 or 128 bytes
inline constexpr TensorMapField kFillsWithNan{2, {15, 1}};
inline constexpr TensorMapField kRoundsToTf32{2, {16, 1}};  // with an element of f32

// As PTX's tensormap.replace numbers them. The second f32 flushes subnormals.
inline constexpr auto kElements = std::to_array({Type::U8, Type::U16, Type::U32, Type::I32, Type::U64, Type::I64,
                                                 Type::F16, Type::F32, Type::F32, Type::F64, Type::BF16});
inline constexpr std::uint32_t kF32Element = 7, kFlushingF32Element = 8;

// From axis 1 on, in units of 16 bytes.
inline constexpr int kStrideShift = 4;
constexpr TensorMapField stride_low(int axis) { return {2 + axis, {0, 32}}; }
constexpr TensorMapField stride_high(int axis) { return {7, {4 * (axis - 1), 4}}; }
// These three are kept less one.
constexpr TensorMapField size(int axis) { return {8 + axis, {0, 32}}; }
constexpr TensorMapField element_stride(int axis) { return {13, {3 * axis, 3}}; }
constexpr TensorMapField box(int axis) { return {13 + (axis + 3) / 4, {(axis + 3) % 4 * 8, 8}}; }

// An im2col map has these in place of its box's outer axes. Corners are signed, and count from axis 1.
inline constexpr TensorMapField kPixels{15, {0, 10}};  // less one
constexpr TensorMapField corner(int rank, int index, bool is_upper) {
  const int bits = 16 / (rank - 2);
  return {14, {(is_upper ? 16 : 0) + bits * index, bits}};
}

}  // namespace tensor_map
}  // namespace gpusim::isa
