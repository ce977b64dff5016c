#include "sim/run/request.hpp"

namespace gpusim::sim {

std::shared_ptr<const Workload> make_workload(Input input) {
  LaunchPlan launch = resolve_launch(input.program, input.launch);
  return std::make_shared<const Workload>(Workload{std::move(input), std::move(launch)});
}

Result run(const RunRequest& request) {
  return run(request, build_kernel(*request.arch, request.workload->input, request.build));
}

Result run(const RunRequest& request, Build build) {
  Timing timing = simulate(*request.arch, build, request.workload->launch, request.simulation, request.buffers.get());
  return {std::move(build), std::move(timing)};
}

}  // namespace gpusim::sim
