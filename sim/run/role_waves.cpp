#include "sim/run/role_waves.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <vector>

#include "isa/analysis/roles.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/rounding.hpp"
#include "sim/exec/functional.hpp"

namespace gpusim::sim {
namespace {

struct BudgetUse {
  std::uint32_t budget = 0;
  std::uint32_t waves = 0;  // of one block, each as often as it takes the budget
  std::uint64_t instructions = 0;
};

std::vector<BudgetUse> measure_budgets(const RunRequest& request, const isa::Program& program) {
  const LaunchPlan& plan = request.workload->launch;
  StagedBuffers staged = stage_buffers(plan);
  staged.launch.module = stage_module(plan, program, staged.context);
  Execution execution(program, staged.context, staged.launch,
                      silent_options(*request.arch, request.simulation.execution));
  const std::vector<std::uint64_t> by_pc = run_first_cluster(execution);
  std::unordered_map<const isa::Instruction*, std::uint64_t> executions;
  std::size_t pc = 0;
  for (const CodeOrigin& origin : code_origins(program)) executions[origin.instruction] = by_pc[pc++];
  std::vector<BudgetUse> uses;
  for_each_instruction(program.functions[0], [&](const isa::Instruction& role) {
    if (!sets_budget(role)) return;
    const auto budget = static_cast<std::uint32_t>(role.sources[0].bits);
    const auto known = std::ranges::find(uses, budget, &BudgetUse::budget);
    BudgetUse& use = known != uses.end() ? *known : uses.emplace_back(BudgetUse{budget});
    use.waves += divide_up(executions[&role], staged.launch.cluster_size().count());
    for_each_under_budget(program.functions[0], &role,
                          [&](const isa::Instruction& one) { use.instructions += executions[&one]; });
  });
  return uses;
}

}  // namespace

std::map<std::uint32_t, std::uint32_t> count_role_waves(const RunRequest& request, const Build& build) {
  std::vector<BudgetUse> uses = measure_budgets(request, build.compiled.program);
  std::ranges::stable_sort(uses, std::greater{}, &BudgetUse::instructions);
  auto waves_left = static_cast<std::uint32_t>(build.occupancy.waves_per_block);
  std::uint32_t registers_left = waves_left * build.compiled.summary.vgprs;
  std::map<std::uint32_t, std::uint32_t> waves;
  for (const BudgetUse& use : uses) {
    if (use.waves > waves_left || use.waves * use.budget > registers_left) continue;
    waves[use.budget] = use.waves;
    waves_left -= use.waves;
    registers_left -= use.waves * use.budget;
  }
  if (waves.size() < uses.size() && waves_left != 0) waves.clear();
  return waves;
}

void require_roles_to_fit(const Arch& arch, const Input& input, const Build& build) {
  RunRequest request;
  request.arch = std::make_shared<const Arch>(arch);
  try {
    request.workload = make_workload(input);
  } catch (const InputError&) {
    return;
  }
  try {
    measure_budgets(request, build.compiled.program);
  } catch (const KernelFault&) {
    return;  // a run reports it
  }
}

}  // namespace gpusim::sim
