// One kernel at several register budgets.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/study/simulate.hpp"

namespace gpusim::sim {

struct SweepPoint {
  BuildOptions options;
  std::optional<Result> result;
  std::string failure;  // why there is none
};

struct Sweep {
  std::vector<SweepPoint> points;
  std::size_t best = 0;  // the fastest; of equals, the first
};

// The top of every occupancy step, from the largest budget down to a quarter of what the kernel takes uncapped.
std::vector<std::uint32_t> default_budgets(const Arch& arch, const Input& input, BuildOptions options);

// The points share `options.threads`. Throws InputError if none of them can launch, and KernelFault.
Sweep sweep(const Arch& arch, const Input& input, std::span<const BuildOptions> builds, const SimulateOptions& options);

}  // namespace gpusim::sim
