// Estimates the host memory that a timed run has to itself, before it starts.
#pragma once

#include <cstdint>

#include "sim/exec/execution.hpp"
#include "sim/run/thread_quota.hpp"
#include "sim/timing/gpu_plan.hpp"

namespace gpusim::sim {

// Of the resident blocks, with their stacks, and of their SMs.
std::uint64_t resident_host_bytes(const Execution& execution, const GpuPlan& plan);

// Heavy if two such runs at once could take more than 1.5 times the pages that the launch touches, plus 150 MiB.
// `written_bytes` are those of the buffers that the kernel is known to write, of which each run has its own copy.
RunWeight weight_of(const Execution& execution, const GpuPlan& plan, std::uint64_t written_bytes);

}  // namespace gpusim::sim
