#include "isa/compilation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "isa/analysis/call_order.hpp"
#include "isa/analysis/lane_dependence.hpp"
#include "isa/analysis/roles.hpp"
#include "isa/check/checker.hpp"
#include "isa/ir/resources.hpp"
#include "isa/ir/values.hpp"
#include "isa/link/extract_kernel.hpp"
#include "isa/link/variable_layout.hpp"
#include "isa/schedule/rematerialize.hpp"
#include "isa/select/calls.hpp"

namespace gpusim::isa {
namespace {

constexpr int kAllRegisters = std::numeric_limits<int>::max();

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

}  // namespace

Compilation::Compilation(const Program& input, const Target& gpu, const CompileOptions& asked, Output made)
    : source(input),
      target(gpu),
      traits(gpu.traits),
      options(asked),
      mechanisms(choose_mechanisms(asked.strategy, gpu.traits, asked.overrides)),
      output(made),
      checks(asked.check || std::getenv(kCheckVariable) != nullptr) {}

void Compilation::enter(Group& next) {
  group_ = &next;
  schedulers_.clear();
}

void Compilation::take_source() {
  if (output == Output::Object) {
    program = source;
    for (Function& function : program.functions) function.linkage.is_separate = true;
    return;
  }
  program = extract_kernel(source, options.kernel);
  if (!gives_budget(options)) object_cap_ = cap_of_objects(program);
}

void Compilation::order_functions() {
  callees_first_ = bottom_up_order(program);
  std::erase_if(callees_first_, [&](std::uint32_t index) { return program.functions[index].linkage.is_separate; });
  is_internal_ = find_internal_functions(program);
  for (Function& function : program.functions) {
    function.linkage.involves_other_lanes = involves_other_lanes(function);
    lane_use_.counts_on_lockstep |= counts_on_lockstep(function);
    lane_use_.callees_involve_lanes |= !function.is_kernel && function.linkage.involves_other_lanes;
  }
}

void Compilation::form_groups() { output == Output::Kernel ? group_kernel() : group_object(); }

// The code in a function's object file serves if it is for this GPU and within the budget, and if masks serve. It was
// made without any supplied spill policy.
ObjectCode* Compilation::usable_object_code(Function& function, const Budget& budget) const {
  const auto code = std::ranges::find(function.linkage.code, target.name, &ObjectCode::arch);
  if (code == function.linkage.code.end() || parts_lanes() || options.spill_policy) return nullptr;
  if (target.can_run_threads_apart() && function.linkage.involves_other_lanes) return nullptr;
  const std::uint32_t vectors = code->resources.count(Bank::Vector) + target.unusable_vectors();
  return std::cmp_less_equal(vectors, budget.least_of_roles.value_or(budget.vectors)) ? &*code : nullptr;
}

void Compilation::group_kernel() {
  Budget budget = choose_budget(program.functions[0], target, options, object_cap_);
  replace_role_budgets(program.functions[0], options.role_regs, budget.vectors);
  settle_role_budgets(program, program.functions[0], target, budget);
  if (mechanisms.accumulators != Accumulators::Auto &&
      accumulates_in_agprs(budget) != (mechanisms.accumulators == Accumulators::Agpr)) {
    budget.notes.push_back(target.name + " leaves no choice of where to accumulate, so --accumulators changes nothing");
  }
  for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
    const Linkage& linkage = program.functions[index].linkage;
    if (!linkage.is_separate || usable_object_code(program.functions[index], budget) != nullptr) continue;
    Budget& own = groups.emplace_back(Group{{index}, budget, true}).budget;
    if (!linkage.max_regs || gives_budget(options)) continue;
    own.vectors = std::min(own.vectors, std::max(static_cast<int>(*linkage.max_regs), target.vector.smallest_cap));
    own.is_given = true;
  }
  groups.push_back({callees_first_, std::move(budget)});
}

void Compilation::group_object() {
  for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
    Function& function = program.functions[index];
    if (function.blocks.empty()) continue;
    Budget budget = choose_budget(function, target, options, std::nullopt);
    settle_role_budgets(program, function, target, budget);
    groups.push_back({{index}, std::move(budget), true});
  }
}

void Compilation::link_objects() {
  for (Function& function : program.functions) {
    if (!function.linkage.is_separate) continue;
    if (ObjectCode* code = usable_object_code(function, groups.back().budget)) {
      code->resources.shared_bytes = function.resources.shared_bytes;
      function.blocks = std::move(code->blocks);
      function.resources = code->resources;
    }
    resolve_symbols(program, function);
  }
  for (Group& linked : groups) linked.keeps_symbols = false;
}

void Compilation::stamp_program() {
  std::erase_if(program.variables, [](const Variable& variable) { return variable.space == Space::Local; });
  for (Function& function : program.functions) function.linkage = {};
  program.allocated = AllocationStamp{target.name, static_cast<std::uint32_t>(target.wave_size),
                                      static_cast<std::uint32_t>(groups.back().budget.vectors)};
  measure_resources(program);
}

void Compilation::examine_lanes() {
  if (parts_lanes()) return mark_spinning_polls(function(), lane_use_);
  if (needs_threads_apart(function(), lane_use_)) throw NeedsThreadsApart();
}

void Compilation::measure_pressure() {
  schedulers_.erase(function_);
  schedulers_.try_emplace(function_, function(), target, mechanisms, group().budget);
}

void Compilation::rematerialize_to_fit() {
  Scheduler& scheduler = schedulers_.at(function_);
  const BlockMap<int> budgets = find_exit_budgets(function(), group().budget.vectors);
  const auto excess_in = [&](BlockId block) {
    return scheduler.least_peak(block) - usable_vectors(target, budgets[block]);
  };
  for (const BlockId block : Prefetched(function().blocks)) {
    if (excess_in(block) <= 0) continue;
    if (rematerialize(function(), scheduler.liveness(), excess_in)) measure_pressure();
    return;
  }
}

void Compilation::choose_schedule_limits() {
  int peak = 0;
  for (auto& [index, scheduler] : schedulers_) peak = std::max(peak, scheduler.least_peak());
  limits_ = choose_limits(target, mechanisms, group().budget, peak);
}

void Compilation::apply_schedule() { schedulers_.extract(function_).mapped().apply(limits_); }

BankRules Compilation::bank_rules() const {
  return {mechanisms.uniformity, accumulates_in_agprs(group().budget), parts_lanes()};
}

// LLVM's rule where there is a choice: AGPRs only when the budget is more than the vector registers alone can hold.
bool Compilation::accumulates_in_agprs(const Budget& budget) const {
  if (target.vector.agpr_file == AgprFile::None) return false;
  if (!traits.matrix_in_vectors) return true;
  return mechanisms.accumulators == Accumulators::Auto ? budget.vectors > target.vector.max_per_wave
                                                       : mechanisms.accumulators == Accumulators::Agpr;
}

void Compilation::begin_allocation() {
  if (checks) reference_ = make_reference(function());
  Budget budget = group().budget;
  if (!function().is_kernel) budget.vectors = std::min(budget.vectors, budget.least_of_roles.value_or(budget.vectors));
  allocator_.emplace(
      function(),
      AllocationJob{.program = program,
                    .target = target,
                    .mechanisms = mechanisms,
                    .budget = std::move(budget),
                    .clobbers = [this](const Instruction& call, Bank bank) { return clobbered_by(call, bank); },
                    .caller_saved = has_tight_convention() ? kAllRegisters : kCallerSavedRegisters,
                    .shared_spill_words = shared_spill_words(),
                    .may_drop_role_budgets = output == Output::Kernel,
                    .spill_policy = options.spill_policy ? &options.spill_policy : nullptr});
}

// A function with a tight convention saves nothing. Its callers, which are allocated after it, avoid what it uses.
bool Compilation::has_tight_convention() const { return mechanisms.tight_calls && is_internal_[function_]; }

// The words for each thread in the shared memory that the budget's occupancy leaves unused.
int Compilation::shared_spill_words() {
  if (!function().is_kernel || (!mechanisms.shared_spills && !function().directives.spill_to_shared)) return 0;
  Budget& budget = group().budget;
  if (group().keeps_symbols || std::ranges::any_of(program.variables, &Variable::is_extern)) {
    budget.notes.emplace_back(
        "spills stay out of shared memory, because its size is not known when the kernel is compiled");
    return 0;
  }
  const Usage usage = with_vector_budget(target, budget.launch, budget.vectors);
  const int blocks = std::max(occupancy(target, usage).blocks_per_sm, 1);
  const int bytes = most_allowed(target, usage, &Usage::shared_bytes, {.blocks_per_sm = blocks}).value_or(0);
  constexpr int kMostPadding = 3;  // that aligns the first word
  return std::max(0, bytes - usage.shared_bytes - kMostPadding) / (4 * usage.block_threads);
}

int Compilation::clobbered_by(const Instruction& call, Bank bank) const {
  const auto tight = is_direct_call(call) ? clobbers_.find(call.sources[0].index) : clobbers_.end();
  if (tight != clobbers_.end()) return tight->second[index_of(bank)];
  return bank == Bank::Vector ? kCallerSavedRegisters : kAllRegisters;
}

// Any role may call a function, so each needs what that does.
void Compilation::record_needs() {
  if (output != Output::Kernel) return;
  if (const std::optional<std::string>& note = allocator().note()) groups.back().budget.notes.push_back(*note);
  for (const LeastBudget& own : allocator().least_budgets()) {
    LeastBudget* known = function().is_kernel ? nullptr : &least_of_callees_;
    for (LeastBudget& other : least_budgets_) {
      const bool is_same_role = own.role && other.role && function().roles[*own.role] == function().roles[*other.role];
      if (is_same_role) known = &other;
    }
    if (known == nullptr) least_budgets_.push_back(own);
    if (known != nullptr && own.registers > known->registers) *known = own;
  }
}

std::vector<LeastBudget> Compilation::least_budgets() const {
  std::vector<LeastBudget> budgets = least_budgets_;
  if (budgets.empty()) budgets.emplace_back();
  for (LeastBudget& least : budgets) {
    if (least_of_callees_.registers > least.registers)
      least = {least.role, least_of_callees_.registers, least_of_callees_.instruction, least_of_callees_.location};
  }
  const auto accepted = static_cast<std::uint32_t>(std::max(target.vector.smallest_cap, 1));
  if (budgets[0].registers < accepted) budgets[0] = {.registers = accepted};
  return budgets;
}

void Compilation::record_clobbers() {
  if (!has_tight_convention()) return;
  count_registers(function());
  BankCounts clobbered{};
  std::ranges::copy(function().resources.registers, clobbered.begin());
  for_each_instruction(function(), [&](const Instruction& call) {
    for (int bank = 0; call.opcode == Opcode::Call && bank < kBankCount; ++bank)
      clobbered[bank] = std::max(clobbered[bank], clobbered_by(call, static_cast<Bank>(bank)));
  });
  clobbers_[function_] = clobbered;
}

void Compilation::prove_allocation() {
  const AllocationJob& job = allocator().job();
  check_allocation(program, reference_.value(), function(), job.clobbers, job.caller_saved);
}

}  // namespace gpusim::isa
