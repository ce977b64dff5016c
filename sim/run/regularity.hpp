// Finds the work of every block of a vast launch from a few, where the code shows that this is safe.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/run/census.hpp"

namespace gpusim::sim {

// The blocks from `low` to `high` along each axis, both included.
struct GridBox {
  std::array<std::uint64_t, 3> low{};
  std::array<std::uint64_t, 3> high{};
};

struct RegularWork {
  // In instructions a block.
  double mean = 0;
  double most = 0;
  // The blocks that take the commonest path.
  std::vector<GridBox> usual;
};

// Halves the grid until the corners of each part take one path. Gives nothing if there are many parts, or if the paths
// cannot be told that way. Throws KernelFault, for a block that it executes.
std::optional<RegularWork> find_regular_work(const CensusSubject& subject, const std::function<void()>& poll);

// The share of the grid's first `blocks` that lie in the boxes, which do not overlap.
double share_within(const std::vector<GridBox>& boxes, isa::Dim3 grid, std::uint64_t blocks);

}  // namespace gpusim::sim
