// Finds the work of every block of a vast launch from a few, where the code shows that this is safe.
#pragma once

#include <optional>

#include "sim/run/census.hpp"

namespace gpusim::sim {

// In instructions a block.
struct RegularWork {
  double mean = 0;
  double most = 0;
};

// Halves the grid until the corners of each part take one path. Gives nothing if there are many parts, or if the paths
// cannot be told that way. Throws KernelFault, for a block that it executes.
std::optional<RegularWork> find_regular_work(const CensusSubject& subject, const std::function<void()>& poll);

}  // namespace gpusim::sim
