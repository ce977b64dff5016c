// The rows in which the copy engine moves a box of a tensor: where each lies in global memory, and how it lies in
// shared.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/device/tensor_map.hpp"

namespace gpusim::sim {

// Innermost first.
struct BoxPlace {
  TensorMap::ByAxis<std::int32_t> coordinates{};
  std::array<std::int32_t, isa::kMostTensorAxes - 2> offsets{};  // of im2col, from axis 1 on
};

// The part of a row that lies within the tensor.
struct BoxRow {
  std::uint64_t address = 0;
  std::uint32_t skipped = 0;  // bytes of the row before it
  std::uint32_t bytes = 0;
};

struct BoxShape {
  std::uint32_t row_bytes = 0;
  std::uint32_t pitch = 0;  // of rows in shared memory, before the swizzle
  std::uint64_t rows = 0;
};

// The map must be valid.
BoxShape box_shape(const TensorMap& map);
// In the order in which they lie in shared memory.
void list_box_rows(const TensorMap& map, const BoxPlace& place, std::vector<BoxRow>& rows);

}  // namespace gpusim::sim
