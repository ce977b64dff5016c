#include "sim/run/role_waves.hpp"

#include "isa/support/rounding.hpp"
#include "sim/exec/functional.hpp"

namespace gpusim::sim {

std::map<std::uint32_t, std::uint32_t> count_role_waves(const RunRequest& request, const Build& build) {
  const isa::Program& program = build.compiled.program;
  const LaunchPlan& plan = request.workload->launch;
  StagedBuffers staged = stage_buffers(plan);
  staged.launch.module = stage_module(plan, program, staged.context);
  Execution execution(program, staged.context, staged.launch,
                      silent_options(*request.arch, request.simulation.execution));
  const std::vector<std::uint64_t> executions = run_functional(execution);
  const std::vector<CodeOrigin> code = code_origins(program);
  std::map<std::uint32_t, std::uint32_t> waves;
  for (std::size_t pc = 0; pc < code.size(); ++pc) {
    const isa::Instruction& role = *code[pc].instruction;
    if (sets_budget(role)) waves[role.sources[0].bits] += executions[pc];
  }
  for (auto& entry : waves) entry.second = divide_up(entry.second, staged.launch.cluster_size().count());
  return waves;
}

}  // namespace gpusim::sim
