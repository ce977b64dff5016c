// One run, as every way into the simulator asks for it: the command line, a study, a sweep's point and the library.
#pragma once

#include <memory>

#include "sim/config/arch.hpp"
#include "sim/input/input.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/run/build.hpp"
#include "sim/run/simulate.hpp"

namespace gpusim::sim {

// A program with a launch that has been checked against its kernel.
struct Workload {
  Input input;
  LaunchPlan launch;
};
// Throws InputError.
std::shared_ptr<const Workload> make_workload(Input input);

class SharedCensus;

// Copies are cheap, and threads may run them at once.
struct RunRequest {
  std::shared_ptr<const Arch> arch;
  std::shared_ptr<const Workload> workload;
  BuildOptions build;
  SimulateOptions simulation;
  // Lets runs of one workload share the buffers that its kernel only reads.
  std::shared_ptr<const StagedBuffers> buffers;
  // Lets them share one census.
  std::shared_ptr<SharedCensus> census;
};

// For the runs of this request's workload on its GPU. The census is always of the build with no cap, so a budget has
// the same time in a sweep as alone.
std::shared_ptr<SharedCensus> share_census(RunRequest request, unsigned threads);

// Builds the kernel and simulates it, on memory of its own. Throws InputError and KernelFault.
Result run(const RunRequest& request);
// For a caller who has built the request's kernel already, to watch the compiler.
Result run(const RunRequest& request, Build build);

}  // namespace gpusim::sim
