// What a tensor map says of a tensor in global memory, and of the boxes in which the copy engine moves it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "isa/ir/tensor_map.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::sim {

using TensorMapWords = std::array<std::uint32_t, isa::kTensorMapBytes / 4>;

// Axes count from the innermost.
struct TensorMap {
  template <class T>
  using ByAxis = std::array<T, isa::kMostTensorAxes>;

  std::uint64_t address = 0;
  isa::Type element = isa::Type::U8;  // loads round a TF32 one
  bool flushes = false;               // reductions flush subnormals
  int rank = 1;
  ByAxis<std::uint64_t> sizes{1, 1, 1, 1, 1};
  ByAxis<std::uint64_t> strides{};  // in bytes; the first is unused
  ByAxis<std::uint32_t> box{1, 1, 1, 1, 1};
  ByAxis<std::uint32_t> element_strides{1, 1, 1, 1, 1};
  std::uint32_t interleave_bytes = 0;
  std::uint32_t swizzle_bytes = 0;
  bool fills_with_nan = false;

  // A box of an im2col map is `pixels` runs of box[0] channels. Pixels lie within the tensor as the corners widen it.
  struct Im2col {
    std::uint32_t pixels = 1;
    std::array<std::int32_t, isa::kMostTensorAxes - 2> lower{}, upper{};  // from axis 1 on
  };
  std::optional<Im2col> im2col;
};

TensorMapWords encode_tensor_map(const TensorMap& map);
TensorMap decode_tensor_map(const TensorMapWords& words);

// Why the driver would refuse to encode it, as a clause such as "its box is 24 bytes wide, ...".
std::optional<std::string> check_tensor_map(const TensorMap& map);

}  // namespace gpusim::sim
