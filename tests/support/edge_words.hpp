// Random contents of registers and masks of lanes, rich in the cases on which arithmetic goes wrong.
#pragma once

#include <array>
#include <random>

#include "sim/exec/lanes.hpp"

namespace gpusim::sim::testing {

// Edges as integers, as floats of any size, or as the tops of doubles.
inline constexpr std::array<Word, 20> kEdges = {0,           1,           0x7FFF'FFFF, 0x7F80'0000, 0x7FC0'0000,
                                                0x7F7F'FFFF, 0x0080'0000, 0x007F'FFFF, 0x3F80'0000, 0x4F00'0000,
                                                0x4EFF'FFFF, 0x7FF0'0000, 0x3FF0'0000, 0x0010'0000, 0x477F'F000,
                                                0x3F80'8000, 0x7F7F'7F80, 0x0001'7C00, 0x7F16'7699, 0x3F7F'FFFF};

inline Word random_word(std::mt19937& random) {
  const Word bits = random();
  switch (random() % 4) {
    case 0: return kEdges[random() % kEdges.size()] ^ (bits & 0x8000'0000);
    case 1: return (bits & 0x83FF'83FF) | 0x3C00'3C00;
    default: return bits;
  }
}

inline Word random_mask(std::mt19937& random) {
  const std::array<Word, 4> masks = {kWholeWarp, kWholeWarp << random() % kWarpLanes, 1U << random() % kWarpLanes,
                                     static_cast<Word>(random() | 4)};
  return masks[random() % masks.size()];
}

}  // namespace gpusim::sim::testing
