#include "sim/device/tensor_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace gpusim::sim {
namespace {

namespace field = isa::tensor_map;
using isa::Type;

using isa::tensor_map::kElements;
using isa::tensor_map::kFlushingF32Element;

// The limits of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col, from the driver's manual.
constexpr std::uint64_t kUnitBytes = 16;
constexpr std::uint64_t kLongestAxis = std::uint64_t{1} << 32;
constexpr std::uint64_t kStrideLimit = std::uint64_t{1} << 40;
constexpr std::uint32_t kLongestBox = 256;
constexpr std::uint32_t kLongestElementStride = 8;
constexpr std::uint32_t kMostPixels = 1024;

std::uint32_t element_code(const TensorMap& map) {
  if (map.flushes) return kFlushingF32Element;
  const auto* found = std::ranges::find(kElements, map.element == Type::TF32 ? Type::F32 : map.element);
  // Other types move as unsigned integers of their size.
  if (found == kElements.end()) {
    found = std::ranges::find_if(
        kElements, [&](Type type) { return !is_signed(type) && bytes_of(type) == bytes_of(map.element); });
  }
  return static_cast<std::uint32_t>(found - kElements.begin());
}

std::optional<std::string> check_axis(const TensorMap& map, int axis) {
  if (map.sizes[axis] == 0 || map.sizes[axis] > kLongestAxis)
    return fmt::format("an axis has {} elements, and may have 1 to {}", map.sizes[axis], kLongestAxis);
  if (axis > 0 && (map.strides[axis] % kUnitBytes != 0 || map.strides[axis] >= kStrideLimit))
    return fmt::format("a stride is {} bytes, and must be a multiple of 16 below 2^40", map.strides[axis]);
  if (map.box[axis] == 0 || map.box[axis] > kLongestBox)
    return fmt::format("its box has {} elements along an axis, and may have 1 to {}", map.box[axis], kLongestBox);
  if (map.element_strides[axis] == 0 || map.element_strides[axis] > kLongestElementStride)
    return fmt::format("an element stride is {}, and may be 1 to {}", map.element_strides[axis], kLongestElementStride);
  return std::nullopt;
}

std::optional<std::string> check_im2col(const TensorMap& map, const TensorMap::Im2col& im2col) {
  if (map.rank < 3) return "im2col needs 3 to 5 axes";
  if (im2col.pixels == 0 || im2col.pixels > kMostPixels)
    return fmt::format("its box has {} pixels, and may have 1 to {}", im2col.pixels, kMostPixels);
  const std::int32_t reach = 1 << (field::corner(map.rank, 0, false).bits.bits - 1);
  for (int index = 0; index < map.rank - 2; ++index) {
    for (const std::int32_t corner : {im2col.lower[index], im2col.upper[index]}) {
      if (corner < -reach || corner >= reach)
        return fmt::format("a corner is {}, and with {} axes may be {} to {}", corner, map.rank, -reach, reach - 1);
    }
    if (std::cmp_greater_equal(im2col.lower[index] - im2col.upper[index], map.sizes[index + 1]))
      return "its corners leave no pixel";
  }
  return std::nullopt;
}

}  // namespace

TensorMapWords encode_tensor_map(const TensorMap& map) {
  TensorMapWords words{};
  const auto set = [&](isa::TensorMapField at, std::uint64_t value) {
    words[at.word] = static_cast<std::uint32_t>(at.bits.with(words[at.word], value));
  };
  set(field::kAddressLow, map.address);
  set(field::kAddressHigh, map.address >> 32);
  set(field::kLastAxis, map.rank - 1);
  set(field::kElement, element_code(map));
  set(field::kRoundsToTf32, map.element == Type::TF32 ? 1 : 0);
  set(field::kInterleave, map.interleave_bytes / kUnitBytes);
  set(field::kSwizzle, std::bit_width(map.swizzle_bytes / 32));
  set(field::kFillsWithNan, map.fills_with_nan ? 1 : 0);
  for (int axis = 0; axis < map.rank; ++axis) {
    set(field::size(axis), map.sizes[axis] - 1);
    set(field::element_stride(axis), map.element_strides[axis] - 1);
    if (axis == 0 || !map.im2col) set(field::box(axis), map.box[axis] - 1);
    if (axis == 0) continue;
    set(field::stride_low(axis), map.strides[axis] >> field::kStrideShift);
    set(field::stride_high(axis), map.strides[axis] >> field::kStrideShift >> 32);
  }
  if (!map.im2col) return words;
  set(field::kIsIm2col, 1);
  set(field::kPixels, map.im2col->pixels - 1);
  for (int index = 0; index < map.rank - 2; ++index) {
    set(field::corner(map.rank, index, false), map.im2col->lower[index]);
    set(field::corner(map.rank, index, true), map.im2col->upper[index]);
  }
  return words;
}

TensorMap decode_tensor_map(const TensorMapWords& words) {
  const auto get = [&](isa::TensorMapField at) { return at.bits.of(words[at.word]); };
  const std::size_t element = get(field::kElement);
  TensorMap map{.address = get(field::kAddressHigh) << 32 | get(field::kAddressLow),
                .element = element < kElements.size() ? kElements[element] : Type::None,
                .flushes = element == kFlushingF32Element,
                .rank = static_cast<int>(get(field::kLastAxis)) + 1,
                .interleave_bytes = static_cast<std::uint32_t>(get(field::kInterleave) * kUnitBytes),
                .swizzle_bytes = get(field::kSwizzle) == 0 ? 0 : 16U << get(field::kSwizzle),
                .fills_with_nan = get(field::kFillsWithNan) != 0};
  if (map.element == Type::F32 && get(field::kRoundsToTf32) != 0) map.element = Type::TF32;
  if (get(field::kIsIm2col) != 0) map.im2col = {static_cast<std::uint32_t>(get(field::kPixels) + 1)};
  if (map.rank > isa::kMostTensorAxes) return map;
  for (int axis = 0; axis < map.rank; ++axis) {
    map.sizes[axis] = get(field::size(axis)) + 1;
    map.element_strides[axis] = static_cast<std::uint32_t>(get(field::element_stride(axis)) + 1);
    if (axis == 0 || !map.im2col) map.box[axis] = static_cast<std::uint32_t>(get(field::box(axis)) + 1);
    if (axis == 0) continue;
    map.strides[axis] = (get(field::stride_high(axis)) << 32 | get(field::stride_low(axis))) << field::kStrideShift;
  }
  for (int index = 0; map.im2col && index < map.rank - 2; ++index) {
    const auto corner = [&](bool is_upper) {
      const isa::TensorMapField at = field::corner(map.rank, index, is_upper);
      return static_cast<std::int32_t>(get(at) << (32 - at.bits.bits)) >> (32 - at.bits.bits);
    };
    map.im2col->lower[index] = corner(false);
    map.im2col->upper[index] = corner(true);
  }
  return map;
}

std::optional<std::string> check_tensor_map(const TensorMap& map) {
  if (map.rank < 1 || map.rank > isa::kMostTensorAxes)
    return fmt::format("it has {} axes, and may have 1 to {}", map.rank, isa::kMostTensorAxes);
  if (map.element == Type::None) return "its elements have no type";
  if (map.address % kUnitBytes != 0) return fmt::format("its address {:#x} is not a multiple of 16", map.address);
  for (int axis = 0; axis < map.rank; ++axis) {
    if (auto problem = check_axis(map, axis)) return problem;
  }
  if (map.interleave_bytes != 0 && map.interleave_bytes != 16 && map.interleave_bytes != 32)
    return fmt::format("its interleave is {} bytes, and may be 0, 16 or 32", map.interleave_bytes);
  if (map.swizzle_bytes != 0 && map.swizzle_bytes != 32 && map.swizzle_bytes != 64 && map.swizzle_bytes != 128)
    return fmt::format("its swizzle is {} bytes, and may be 0, 32, 64 or 128", map.swizzle_bytes);
  if (map.interleave_bytes != 0 && map.rank < 3) return "an interleave needs 3 to 5 axes";
  const std::uint32_t width = map.box[0] * bytes_of(map.element);
  if (map.interleave_bytes == 0 && width % kUnitBytes != 0)
    return fmt::format("its box is {} bytes wide, which is not a multiple of 16", width);
  if (map.interleave_bytes == 0 && map.swizzle_bytes != 0 && width > map.swizzle_bytes)
    return fmt::format("its box is {} bytes wide, which is more than its swizzle of {}", width, map.swizzle_bytes);
  if (map.fills_with_nan && !is_float(map.element)) return "only floats can be filled with NaN";
  return map.im2col ? check_im2col(map, *map.im2col) : std::nullopt;
}

}  // namespace gpusim::sim
