// Where a factor of a wgmma lies in shared memory, by its descriptor. A line is a row of a, or a column of b.
#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/ir/bit_field.hpp"
#include "sim/exec/swizzle.hpp"

namespace gpusim::sim {

class SharedMatrix {
 public:
  static constexpr std::uint32_t kTileLines = 8;

  SharedMatrix() = default;
  // A chunk of a transposed matrix holds eight lines at one depth, of 16 bits each; of any other, a part of one line.
  SharedMatrix(std::uint64_t descriptor, std::uint32_t lines, std::uint32_t depth_bytes, bool is_transposed)
      : start_(bytes_in(kStart, descriptor)),
        leading_(bytes_in(kLeading, descriptor)),
        stride_(bytes_in(kStride, descriptor)),
        first_row_(static_cast<std::uint32_t>(kBaseOffset.of(descriptor))),
        span_shift_(kSwizzle.of(descriptor) == 0 ? 4 : 8 - static_cast<std::uint32_t>(kSwizzle.of(descriptor))),
        tiles_(lines / kTileLines),
        chunks_(depth_bytes * kTileLines / kChunkBytes),
        is_transposed_(is_transposed),
        end_(find_end()) {}

  bool operator==(const SharedMatrix&) const = default;

  std::uint32_t tiles() const { return tiles_; }
  std::uint32_t chunks_per_tile() const { return chunks_; }
  bool is_transposed() const { return is_transposed_; }
  bool is_swizzled() const { return span() > kChunkBytes; }

  // A tile's chunks go by depth if it is transposed, and else by line within each 16 bytes of depth.
  std::uint32_t address(std::uint32_t tile, std::uint32_t group, std::uint32_t line) const {
    return swizzled(unswizzled(tile, group, line), span(), first_row_);
  }
  std::uint32_t address(std::uint32_t tile, std::uint32_t chunk) const {
    return address(tile, chunk / kTileLines, chunk % kTileLines);
  }

  // No chunk lies outside these.
  std::uint32_t first() const { return start_ & -span(); }
  std::uint32_t end() const { return end_; }

  bool overlaps(std::uint32_t from, std::uint32_t until) const {
    for (std::uint32_t tile = 0; tile < tiles_; ++tile) {
      for (std::uint32_t chunk = 0; chunk < chunks_; ++chunk) {
        if (address(tile, chunk) < until && address(tile, chunk) + kChunkBytes > from) return true;
      }
    }
    return false;
  }

 private:
  // The fields of a descriptor, from the PTX manual.
  static constexpr isa::BitField kStart{0, 14}, kLeading{16, 14}, kStride{32, 14}, kBaseOffset{49, 3}, kSwizzle{62, 2};

  static std::uint32_t bytes_in(isa::BitField field, std::uint64_t descriptor) {
    return static_cast<std::uint32_t>(field.of(descriptor)) * kChunkBytes;
  }
  std::uint32_t span() const { return 1U << span_shift_; }
  // Chunks lie side by side within a span, and spans a leading offset apart.
  std::uint32_t along_spans(std::uint32_t chunks) const {
    return (chunks * kChunkBytes & (span() - 1)) + (chunks * kChunkBytes >> span_shift_) * leading_;
  }
  std::uint32_t unswizzled(std::uint32_t tile, std::uint32_t group, std::uint32_t line) const {
    const std::uint32_t row = start_ + (line << span_shift_);
    return row + (is_transposed_ && is_swizzled() ? along_spans(tile) + group * stride_
                                                  : along_spans(group) + tile * stride_);
  }
  std::uint32_t find_end() const {
    // Along either axis, the last whole span may lie further on than a part of the next.
    std::uint32_t last = 0;
    for (const std::uint32_t tile : {tiles_ - 1, std::max(tiles_ & -(span() / kChunkBytes), 1U) - 1})
      last = std::max(last, unswizzled(tile, chunks_ / kTileLines - 1, kTileLines - 1));
    return (last | (span() - 1)) + 1;
  }

  std::uint32_t start_ = 0;
  std::uint32_t leading_ = 0;
  std::uint32_t stride_ = 0;
  std::uint32_t first_row_ = 0;
  std::uint32_t span_shift_ = 4;
  std::uint32_t tiles_ = 0;
  std::uint32_t chunks_ = 0;
  bool is_transposed_ = false;
  std::uint32_t end_ = 0;
};

}  // namespace gpusim::sim
