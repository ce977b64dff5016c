// Executes a few neighbouring blocks without timing, to learn how large a launch is and what its blocks share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/exec/execution.hpp"

namespace gpusim::sim {

// What one block touches of one buffer.
struct BufferUse {
  double buffer_bytes = 0;
  double bytes = 0;  // in whole DRAM fetches, each counted once
  // The part of them that the next block along x, y and z touches too.
  std::array<double, 3> overlap{};
  // The largest such part among the surveyed blocks that start at about the same time.
  double concurrent_overlap = 0;
  bool has_atomics = false;
};

struct BlockSurvey {
  // For one block. Spill code is counted apart, so that the rest is about the same at every budget.
  std::uint64_t instructions = 0;
  std::uint64_t spill_instructions = 0;
  // Of any block that was executed.
  std::uint64_t most_instructions = 0;
  std::uint64_t fewest_instructions = UINT64_MAX;
  std::vector<BufferUse> buffers;  // beside DeviceMemory::slots
};

// Changes device memory. `poll` is called every few milliseconds, and may throw. Throws KernelFault.
// Gives up on a wave with more instructions than the run may have cycles.
std::optional<BlockSurvey> survey_blocks(const Arch& arch, Execution& execution, const std::function<void()>& poll);
// The same for the one block that needs no other to have run.
std::optional<BlockSurvey> survey_first_block(const Arch& arch, Execution& execution,
                                              const std::function<void()>& poll);

}  // namespace gpusim::sim
