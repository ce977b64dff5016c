#include "isa/compile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/alloc/summary.hpp"
#include "isa/analysis/call_order.hpp"
#include "isa/back_end.hpp"
#include "isa/check/requirements.hpp"
#include "isa/ir/resources.hpp"
#include "isa/ir/values.hpp"
#include "isa/link/symbols.hpp"
#include "isa/machine/finish.hpp"
#include "isa/opt/across_functions.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/select/calls.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa {
namespace {

constexpr auto kNames =
    std::to_array<std::string_view>({"ssa", "simplify", "predicate", "unroll", "select", "banks", "sink", "remat",
                                     "schedule", "leave-ssa", "coalesce", "spill", "assign", "masks", "finish"});

bool gives_budget(const CompileOptions& options) { return options.max_regs || options.min_waves || options.min_blocks; }

void prepare(Program& program, const Target& target) {
  require_matching_calls(program);
  for (Function& function : program.functions) {
    require_hardware(program, function, target);
    expand_guards(function);
    compute_predecessors(function);
  }
}

// Code that is optimised as one must have one cap.
std::optional<std::uint32_t> cap_of_objects(const Program& program) {
  const Function* capped = nullptr;
  for (const Function& function : program.functions) {
    if (function.linkage.is_separate || !function.linkage.max_regs) continue;
    if (capped != nullptr && capped->linkage.max_regs != function.linkage.max_regs) {
      throw error_at(
          program, function.location,
          fmt::format("the LTO objects have different register caps: {} for {} and {} for {}; give the link its own "
                      "with --max-regs",
                      capped->linkage.max_regs.value_or(0), program.files[capped->location.file],
                      *function.linkage.max_regs, program.files[function.location.file]));
    }
    capped = &function;
  }
  return capped == nullptr ? std::nullopt : capped->linkage.max_regs;
}

void compile_alone(Program& program, std::uint32_t index, const Target& target, const CompileOptions& options,
                   Budget& budget) {
  compile_group(program, {{index}, std::vector<bool>(program.functions.size()), false}, target, options, budget);
}

// An object's own code serves if it is for this GPU and within the budget.
void take_separate(Program& program, std::uint32_t index, const Target& target, const CompileOptions& options,
                   Budget budget) {
  Function& function = program.functions[index];
  const auto code = std::ranges::find(function.linkage.code, target.name, &ObjectCode::arch);
  if (code != function.linkage.code.end() &&
      std::cmp_less_equal(code->resources.count(Bank::Vector) + target.unusable_vectors(),
                          budget.least_of_roles.value_or(budget.vectors))) {
    code->resources.shared_bytes = function.resources.shared_bytes;
    function.blocks = std::move(code->blocks);
    function.resources = code->resources;
  } else {
    if (function.linkage.max_regs && !gives_budget(options)) {
      budget.vectors =
          std::min(budget.vectors, std::max(static_cast<int>(*function.linkage.max_regs), target.vector.smallest_cap));
      budget.is_given = true;
    }
    compile_alone(program, index, target, options, budget);
  }
  resolve_symbols(program, function);
}

Compiled pass_through(Program program, const Target& target, const CompileOptions& options) {
  require_runnable(program);
  for (const Function& function : program.functions) require_hardware(program, function, target);
  measure_resources(program);
  require_fit(program, target);
  const AllocationSummary summary = summarise(program, target);
  Compiled compiled{std::move(program), summary, "the allocated file", {}};
  if (gives_budget(options) || options.max_sgprs || options.max_agprs)
    compiled.notes.emplace_back("the program is allocated already, so the budget changes nothing");
  return compiled;
}

Compiled compile_virtual(const Program& source, const Target& target, const CompileOptions& options) {
  Program program = extract_kernel(source, options.kernel);
  const std::optional<std::uint32_t> object_cap = gives_budget(options) ? std::nullopt : cap_of_objects(program);
  prepare(program, target);
  if (program.functions.size() > 1 && choose_mechanisms(options.strategy, target.traits, options.overrides).inlining) {
    inline_calls(program);
    program = extract_kernel(program, options.kernel);
    propagate_constant_arguments(program);
  }
  Group joint{bottom_up_order(program), find_internal_functions(program)};
  std::erase_if(joint.functions, [&](std::uint32_t index) { return program.functions[index].linkage.is_separate; });
  lower_calls(program);
  lay_out_variables(program);

  Budget budget = choose_budget(program.functions[0], target, options, object_cap);
  settle_role_budgets(program, program.functions[0], target, budget);
  for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
    if (program.functions[index].linkage.is_separate) take_separate(program, index, target, options, budget);
  }
  compile_group(program, joint, target, options, budget);

  std::erase_if(program.variables, [](const Variable& variable) { return variable.space == Space::Local; });
  for (Function& function : program.functions) function.linkage = {};
  AllocationStamp& stamp = program.allocated.emplace(AllocationStamp{
      target.name, static_cast<std::uint32_t>(target.wave_size), static_cast<std::uint32_t>(budget.vectors)});
  measure_resources(program);
  set_up_scratch(program.functions[0], target.traits);
  const AllocationSummary summary = summarise(program, target);
  const Usage used{.vgprs = static_cast<int>(summary.vgprs), .agprs = static_cast<int>(summary.agprs)};
  if (!budget.is_given) stamp.max_regs = top_of_step(target, budget, vectors_used(target.vector, used));
  return {std::move(program), summary, budget.origin, budget.notes};
}

// A later function or bank may need more than the first that was refused.
int least_budget(const Program& source, const Target& target, CompileOptions options, const BudgetTooSmall& refusal) {
  options.min_waves = options.min_blocks = std::nullopt;
  options.after_pass = {};
  for (int budget = refusal.needed;;) {
    (refusal.bank == Bank::Scalar ? options.max_sgprs : options.max_regs) = budget;
    try {
      compile_virtual(source, target, options);
      return budget;
    } catch (const BudgetTooSmall& again) {
      if (again.bank != refusal.bank || again.needed <= budget) return budget;
      budget = again.needed;
    }
  }
}

}  // namespace

constinit const std::span<const std::string_view> kPassNames = kNames;

Compiled compile(const Program& source, const Target& target, const CompileOptions& options) {
  if (source.allocated) return pass_through(source, target, options);
  try {
    return compile_virtual(source, target, options);
  } catch (const BudgetTooSmall& refusal) {
    if (refusal.bank != Bank::Vector && refusal.bank != Bank::Scalar) throw;
    throw BudgetTooSmall(source, refusal.location, refusal.bank, refusal.given,
                         least_budget(source, target, options, refusal));
  }
}

void add_object_code(Program& unit, const Target& target, const CompileOptions& options) {
  Program program = unit;
  for (Function& function : program.functions) function.linkage.is_separate = true;
  prepare(program, target);
  lower_calls(program);
  for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
    Function& function = program.functions[index];
    if (function.blocks.empty()) continue;
    Budget budget = choose_budget(function, target, options, std::nullopt);
    settle_role_budgets(program, function, target, budget);
    compile_alone(program, index, target, options, budget);
    count_registers(function);
    // An object keeps no record of spilled values for these to refer to.
    for_each_instruction(function, [](Instruction& instruction) { instruction.spills.clear(); });
    unit.functions[index].linkage.code.push_back({target.name, std::move(function.blocks), function.resources});
  }
}

}  // namespace gpusim::isa
