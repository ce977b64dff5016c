// A sweep of one of a program's kernels, weighted over its real launches.
#pragma once

#include <cstddef>
#include <vector>

#include "sim/analyse/sweep.hpp"
#include "sim/driver/program_run.hpp"

namespace gpusim::sim {

struct KernelSweep {
  const KernelProfile* kernel = nullptr;
  // Of one launch, whose times are scaled so that each speed-up is that of all the kernel's launches together.
  std::optional<Sweep> sweep;
  std::size_t swept_launches = 0;
  std::string obstacle;  // why there is none
};

// By its namespace, such as cub::.
bool is_of_a_library(std::string_view name);

// Of the kernels that are `wanted`, or else of those that matter: the longest, until they make up most of the time. The
// launches must have been kept.
std::vector<KernelSweep> sweep_kernels(const ProgramRun& run, std::span<const std::string> wanted);

}  // namespace gpusim::sim
