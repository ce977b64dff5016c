// How a sample of blocks stands in for the reuse between all the blocks of a grid.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

struct BufferSharing {
  // The chance that a block is the first to touch a line that it touches.
  double first_touch = 1;
  // After the first round of blocks: the chance that no earlier round has touched it.
  double new_in_round = 1;
  // The chance that L2 merges a read with that of a neighbouring block.
  double merged = 0;
  // The atomics that an L2 slice serves in the whole launch, for each that it serves in the sample.
  double atomic_crowding = 1;
};

struct GridSharing {
  std::vector<BufferSharing> buffers;  // none in a full run
  std::uint64_t first_round = 0;       // the blocks that are resident at the start

  // Draws which block fetches each line. Every access of one block to one line draws the same.
  void apply(std::span<LineAccess> lines, std::uint32_t buffer, std::uint64_t block, Direction direction) const;
};

}  // namespace gpusim::sim
