// How the copy engine and wgmma lay tiles out in shared memory, so that a column's bytes fall in different banks.
#pragma once

#include <algorithm>
#include <cstdint>

namespace gpusim::sim {

// The unit of every bulk copy and layout, and what a swizzle moves.
inline constexpr std::uint32_t kChunkBytes = 16;

// Within each span of `swizzle_bytes`, chunks trade places by the low bits of the number of their 128-byte row.
constexpr std::uint32_t swizzled(std::uint32_t address, std::uint32_t swizzle_bytes, std::uint32_t first_row = 0) {
  return address ^ (((address >> 7) - first_row) * kChunkBytes & (std::max(swizzle_bytes, kChunkBytes) - 1));
}

}  // namespace gpusim::sim
