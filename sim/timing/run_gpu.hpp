// A whole GPU, or a share of one, running blocks to their end.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/exec/execution.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/gpu_plan.hpp"

namespace gpusim::sim {

struct GpuResult {
  // Until the last block has ended and the last store has reached L2, without the launch overhead.
  Cycles cycles;
  Counters counters;
  // When each of GpuPlan::blocks started, if they were listed.
  std::vector<Instant> block_starts;
  MemoryCounters followers;
  std::optional<Cycles> stopped_after;  // by GpuPlan::cutoff; the rest is then an estimate
};

// The threads, at most `plan.threads`, that can share the run without changing its result.
unsigned usable_threads(const Execution& execution, const GpuPlan& plan);

// Throws KernelFault and SchedulerError. On several threads it may throw NeedsOneThread, and which fault it finds first
// is a matter of chance; after either, run it again on one thread and a new execution.
GpuResult run_gpu(const Arch& arch, Execution& execution, const GpuPlan& plan);

}  // namespace gpusim::sim
