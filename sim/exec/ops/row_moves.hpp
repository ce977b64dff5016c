// The loops that take a warp's words between rows and memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "sim/exec/host_simd.hpp"
#include "sim/exec/ops/lane_spread.hpp"

#ifdef __x86_64__
#include "sim/exec/x86/row_moves.hpp"
#endif

namespace gpusim::sim {

struct PortableMoves {
  // Sets each lane's distance from the least; an idle lane repeats the first active one's. False if the lanes are not
  // aligned alike, or not all in one 4 GiB.
  static bool survey(LaneSpread& spread, Row& offsets, const LaneAddresses& lanes) {
    const Word* highs = lanes.highs != nullptr ? lanes.highs : lanes.lows;
    const Word high_bits = lanes.highs != nullptr ? ~0U : 0;
    const int first = std::countr_zero(lanes.mask);
    const Word first_low = lanes.lows[first], first_high = highs[first];
    Word least = ~0U, most = 0, strays = 0, unfit = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const Word active = lane_selector(lanes.mask, lane);
      const Word distance = (lanes.lows[lane] - first_low) & active;
      const Word low = offsets.lanes[lane] = first_low + distance + lanes.wrapping_offset;
      least = std::min(least, low);
      most = std::max(most, low);
      strays |= distance ^ ((lane - first) * lanes.bytes & active);
      unfit |= (distance & (lanes.alignment - 1)) | ((highs[lane] ^ first_high) & high_bits & active);
    }
    for (Word& offset : offsets.lanes) offset -= least;
    spread = {least, most,
              least == most ? AddressPattern::Uniform
              : strays == 0 ? AddressPattern::Contiguous
                            : AddressPattern::Scattered};
    return unfit == 0 && (spread.pattern != AddressPattern::Contiguous || offsets.lanes[first] == 0);
  }

  // Row i gets the element i from where `place_of(lane)` points, which is in none of the rows.
  template <class T, int Count, class Place>
  static void gather(const std::array<Word*, Count> rows, const Place& place_of) {
    alignas(Row) std::array<T, kWarpLanes * Count> elements;
    for (int lane = 0; lane < kWarpLanes; ++lane)
      std::memcpy(&elements[lane * Count], place_of(lane), sizeof(T) * Count);
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      for (int i = 0; i < Count; ++i)
        rows[i][lane] = elements[lane * Count + i];  // NOLINT(bugprone-signed-char-misuse)
    }
  }

  static void load_row(Word* row, const std::uint8_t* from) { std::memcpy(row, from, sizeof(Row)); }

  // Lays each lane's elements side by side.
  template <class T, int Count>
  static void interleave(void* to, const std::array<const Word*, Count>& rows) {
    alignas(Row) std::array<T, kWarpLanes * Count> elements;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      for (int i = 0; i < Count; ++i) elements[lane * Count + i] = static_cast<T>(rows[i][lane]);
    }
    std::memcpy(to, elements.data(), sizeof elements);
  }

  // An 8 x 8 matrix of 16-bit elements is one Row. `place_of(row)` points to each of its rows.
  template <class Place>
  static void load_matrix(Row& to, const Place& place_of, bool transposes) {
    constexpr int kSide = 8;
    std::array<std::array<std::uint16_t, kSide>, kSide> rows, columns;
    for (int row = 0; row < kSide; ++row) std::memcpy(&rows[row], place_of(row), sizeof rows[row]);
    for (int column = 0; transposes && column < kSide; ++column) {
      for (int row = 0; row < kSide; ++row) columns[column][row] = rows[row][column];
    }
    to = std::bit_cast<Row>(transposes ? columns : rows);
  }

  // `from` has eight quads of words. `to` gets their first words, then their second ones, and so on; in each eight, the
  // even quads come before the odd ones.
  static void transpose_quads(Row& to, const Word* from) {
    for (int i = 0; i < kWarpLanes; ++i) to.lanes[i] = from[(i % 4 * 2 + i / 4 % 2) * 4 + i / 8];
  }
};

// For lanes that have `Count` elements each.
#ifdef __x86_64__
template <HostSimd Simd, int Count = 1>
using RowMoves = std::conditional_t<Simd == HostSimd::Baseline || Count == 3, PortableMoves, X86Moves<Simd>>;
#else
template <HostSimd Simd, int Count = 1>
using RowMoves = PortableMoves;
#endif

}  // namespace gpusim::sim
