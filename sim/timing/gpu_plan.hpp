// Which blocks a timed run covers, and on how much of the GPU.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/execution.hpp"
#include "sim/timing/memory/followers.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/observer.hpp"

namespace gpusim::sim {

struct GpuPlan {
  std::uint32_t sms = 1;
  int blocks_per_sm = 1;
  int l1_bytes = 0;
  // The blocks to run, in order; if empty, the whole grid.
  std::vector<std::uint64_t> blocks;
  // The part of the memory system, and of the dispatcher's time, that the run has to itself.
  double memory_share = 1;
  // The other blocks' traffic is either estimated, or replayed from a trace by strata, one for each of `blocks`.
  GridSharing sharing;
  const AccessTrace* trace = nullptr;
  std::vector<Stratum> strata;
  // The lines that earlier launches left in L2, the oldest first.
  std::span<const LineId> warm_lines;
  Observer* observer = nullptr;
  BlockProgress progress;
  // About what one block executes, if known, so that progress shows while long blocks run.
  std::uint64_t block_instructions = 0;
  unsigned threads = 1;
};

}  // namespace gpusim::sim
