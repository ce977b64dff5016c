// The binary fraction of 2 / pi, by which large angles are reduced.
#pragma once

#include <array>
#include <cstdint>

namespace gpusim::sim {

// The 64 bits that follow the first `skipped` after the point. A negative count starts before the point.
inline std::uint64_t two_over_pi_bits(int skipped) {
  static constexpr auto kFraction = std::to_array<std::uint64_t>(
      {0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0,
       0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
       0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
       0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB});
  const auto word = [](int index) { return index >= 0 && index < std::ssize(kFraction) ? kFraction[index] : 0; };
  const int first = skipped >> 6, shift = skipped & 63;
  return word(first) << shift | word(first + 1) >> 1 >> (63 - shift);
}

}  // namespace gpusim::sim
