// Executes one block, and follows how each register depends on the block's index and on memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "sim/exec/execution.hpp"

namespace gpusim::sim {

struct BlockPath {
  std::uint64_t instructions = 0;
  // Of the outcomes of all comparisons with something that only rises, or only falls, along each axis of the grid, and
  // of the distances between the addresses of each instruction.
  std::size_t outcomes = 0;
};

// If the corners of a box of blocks have the same outcomes, all blocks in it take the same path. Gives nothing if the
// path depends on the index in another way or on data, if an address does not advance evenly with the index, or after
// `most_instructions`. Changes device memory. `poll` may throw. Throws KernelFault.
std::optional<BlockPath> probe_path(Execution& execution, std::uint64_t block, std::uint64_t most_instructions,
                                    const std::function<void()>& poll);

}  // namespace gpusim::sim
