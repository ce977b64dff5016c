// What each wave of a launch asked of L2 when it ran without timing.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// Eight bytes, since a launch may have a hundred million.
struct TracedLine {
  static constexpr std::uint32_t kMostRepeats = (1 << 7) - 1;
  static constexpr std::uint32_t kLongestGap = (1 << 17) - 1;

  LineId line = 0;
  std::uint32_t sectors : kMostSectors = 0;  // none if it only bridges a long gap
  std::uint32_t direction : 2 = 0;
  std::uint32_t is_partial : 1 = 0;
  std::uint32_t is_sparse : 1 = 0;
  std::uint32_t repeats : 7 = 0;
  std::uint32_t gap : 17 = 0;  // the wave's global accesses since that of the line before
};

struct WaveTrace {
  const TracedLine* lines = nullptr;
  std::uint32_t count = 0;
  std::uint32_t accesses = 0;  // global and texture instructions, whether or not they passed L1
};

struct AccessTrace {
  std::uint32_t waves_per_block = 1;
  std::vector<WaveTrace> waves;               // block by block
  std::deque<std::vector<TracedLine>> lines;  // what they point into
};

}  // namespace gpusim::sim
