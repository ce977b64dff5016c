// The whole compiler, as one table of passes. docs/design/passes.md describes the forms, and how to add a pass.
#include "isa/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "isa/alloc/leave_ssa.hpp"
#include "isa/check/requirements.hpp"
#include "isa/ir/resources.hpp"
#include "isa/ir/values.hpp"
#include "isa/link/extract_kernel.hpp"
#include "isa/link/variable_layout.hpp"
#include "isa/machine/block_layout.hpp"
#include "isa/machine/finish.hpp"
#include "isa/machine/masks.hpp"
#include "isa/machine/threads_apart.hpp"
#include "isa/machine/waits.hpp"
#include "isa/opt/constant_arguments.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/opt/enter_ssa.hpp"
#include "isa/opt/inline.hpp"
#include "isa/opt/many_exits.hpp"
#include "isa/opt/predicate.hpp"
#include "isa/opt/promote.hpp"
#include "isa/opt/short_sides.hpp"
#include "isa/opt/simplify.hpp"
#include "isa/opt/touches.hpp"
#include "isa/opt/unroll.hpp"
#include "isa/pipeline.hpp"
#include "isa/schedule/sink.hpp"
#include "isa/select/addresses.hpp"
#include "isa/select/calls.hpp"
#include "isa/select/division.hpp"
#include "isa/select/fuse.hpp"
#include "isa/select/legalise.hpp"
#include "isa/select/pairs.hpp"
#include "isa/select/wide_accesses.hpp"

namespace gpusim::isa {
namespace {

bool for_kernel(const Compilation& c) { return c.output == Output::Kernel; }
bool can_inline(const Compilation& c) {
  return for_kernel(c) && c.mechanisms.inlining && c.program.functions.size() > 1;
}
bool has_addresses(const Compilation& c) { return !c.group().keeps_symbols; }
bool has_vectors(const Compilation& c) { return c.allocator().has_stage(); }
bool counts_waits(const Compilation& c) { return c.traits.dependencies == Dependencies::WaitCounters; }
bool is_checked(const Compilation& c) { return c.checks; }
bool parts_lanes(const Compilation& c) { return c.parts_lanes(); }
bool may_part_lanes(const Compilation& c) { return for_kernel(c) && c.target.can_run_threads_apart(); }

void lower_divergence(Compilation& c) {
  c.parts_lanes() ? keep_branches(c.function()) : lower_masks(c.function(), c.target);
}

void inline_and_prune(Compilation& c) {
  inline_calls(c.program);
  c.program = extract_kernel(c.program, c.options.kernel);
}

// The one place where the table runs backwards: the vector stage starts again, with registers set aside.
void place_scalar_slots_or_retry(Compilation& c) {
  if (!c.allocator().place_scalar_slots()) c.go_back_to = "vectors";
}

constexpr Scope kProgram = Scope::Program;
constexpr Scope kGroup = Scope::Group;
constexpr Scope kFunction = Scope::Function;
using namespace forms;
using M = Mechanisms;

// Each row: the name for --dump-ir; what it is run on; the form that it leaves; what it runs; and when, if not always.
// clang-format off
constexpr auto kPasses = std::to_array<Pass>({
  // The program: what the kernel reaches, its calls, the addresses of its variables, and its budget.
  {"extract",      kProgram,  kParsed,          [](auto& c) { c.take_source(); }},
  {"require",      kProgram,  kParsed,          [](auto& c) { require_compilable(c.program, c.target); }},
  {"guards",       kProgram,  kVirtual,         [](auto& c) { expand_guards(c.program); }},
  {"inline",       kProgram,  kVirtual,         inline_and_prune, can_inline},
  {"arguments",    kProgram,  kVirtual,         [](auto& c) { propagate_constant_arguments(c.program); }, can_inline},
  {"call-order",   kProgram,  kVirtual,         [](auto& c) { c.order_functions(); }},
  {"calls",        kProgram,  kVirtual,         [](auto& c) { lower_calls(c.program); }},
  {"variables",    kProgram,  kVirtual,         [](auto& c) { lay_out_variables(c.program); }, for_kernel},
  {"budget",       kProgram,  kVirtual,         [](auto& c) { c.form_groups(); }},

  // Optimisation, in SSA form. "simplify" is the last of the clean-ups, and folds addresses as well.
  {"canonicalise", kFunction, kCanonical,       [](auto& c) { canonicalise(c.function()); }},
  {"exits",        kFunction, kCanonical,       [](auto& c) { join_many_exits(c.function()); }},
  {"short-sides",  kFunction, kCanonical,       [](auto& c) { put_short_sides_first(c.function()); }},
  {"touches",      kFunction, kCanonical,       [](auto& c) { mark_touches(c.function()); }},
  {"ssa",          kFunction, kSsa,             [](auto& c) { enter_ssa(c.function()); }},
  {"fold",         kFunction, kSsa,             [](auto& c) { simplify(c.function()); }},
  {"promote",      kFunction, kSsa,             [](auto& c) { promote_locals(c.program, c.function()); }, &M::promotion},
  {"locals",       kFunction, kSsa,             [](auto& c) { lay_out_frame(c.program, c.function()); }},
  {"symbols",      kFunction, kResolved,        [](auto& c) { resolve_symbols(c.program, c.function()); }, has_addresses},
  {"simplify",     kFunction, kResolved,        [](auto& c) { select_addresses(c.function(), c.traits); }},
  {"fuse",         kFunction, kResolved,        [](auto& c) { fuse_arithmetic(c.function()); }, &M::fusion},
  {"division",     kFunction, kResolved,        [](auto& c) { expand_division(c.function()); }},
  {"predicate",    kFunction, kPredicated,      [](auto& c) { predicate_branches(c.function(), c.traits, c.mechanisms.habits); }, &M::predication},
  {"unroll",       kFunction, kPredicated,      [](auto& c) { unroll_loops(c.function(), c.mechanisms); }},

  // Instruction selection: 32-bit words, banks and legal operands. Narrowing brings more offsets to light.
  {"narrow",       kFunction, kPredicated,      [](auto& c) { narrow_pairs(c.function()); }},
  {"offsets",      kFunction, kPredicated,      [](auto& c) { select_addresses(c.function(), c.traits); }},
  {"wide-loads",   kFunction, kPredicated,      [](auto& c) { join_shared_loads(c.function()); }, &M::fusion},
  {"fuse-words",   kFunction, kPredicated,      [](auto& c) { fuse_words(c.function(), c.traits); }, &M::fusion},
  {"select",       kFunction, kWords,           [](auto& c) { split_pairs(c.function()); }},
  {"uniformity",   kFunction, kBanked,          [](auto& c) { choose_banks(c.function(), c.target, c.bank_rules()); }},
  {"lanes",        kFunction, kBanked,          [](auto& c) { c.examine_lanes(); }, may_part_lanes},
  {"banks",        kFunction, kLegal,           [](auto& c) { legalise(c.function(), c.traits); }},

  // Scheduling. The worst block of the whole group sets the registers that every block may spend.
  {"sink",         kFunction, kLegal,           [](auto& c) { sink_values(c.function()); }, &M::sinking},
  {"pressure",     kFunction, kLegal,           [](auto& c) { c.measure_pressure(); }},
  {"remat",        kFunction, kLegal,           [](auto& c) { c.rematerialize_to_fit(); }, &M::rematerialization},
  {"limits",       kGroup,    kLegal,           [](auto& c) { c.choose_schedule_limits(); }},
  {"schedule",     kFunction, kLegal,           [](auto& c) { c.apply_schedule(); }},

  // Allocation of each lane's registers. Predicates and AGPRs come first, because they spill to vector registers.
  {"leave-ssa",    kFunction, kOutOfSsa,        [](auto& c) { leave_ssa(c.function()); }},
  {"convention",   kFunction, kOutOfSsa,        [](auto& c) { c.begin_allocation(); }},
  {"predicates",   kFunction, kPredicatesDone,  [](auto& c) { c.allocator().allocate_bank(Bank::Predicate); }},
  {"agprs",        kFunction, kAgprsDone,       [](auto& c) { c.allocator().allocate_bank(Bank::Accumulator); }},
  {"vectors",      kFunction, kAgprsDone,       [](auto& c) { c.allocator().begin_stage(Bank::Vector); }},
  {"coalesce",     kFunction, kAgprsDone,       [](auto& c) { c.allocator().coalesce_copies(); }, has_vectors},
  {"spill",        kFunction, kSpilled,         [](auto& c) { c.allocator().spill_to_limit(); }, has_vectors},
  {"assign",       kFunction, kVectorsDone,     [](auto& c) { c.allocator().assign_registers(); }, has_vectors},
  {"serialise",    kFunction, kVectorsDone,     [](auto& c) { c.allocator().serialise(); }},
  {"vector-slots", kFunction, kLanesDone,       [](auto& c) { c.allocator().place_vector_slots(); }},

  // From the lane's graph to the wave's, on which masks and scalars are live, and allocation of those.
  {"masks",        kFunction, kMasked,          lower_divergence},
  {"convergence",  kFunction, kConvergenceDone, [](auto& c) { c.allocator().allocate_bank(Bank::Convergence); }},
  {"scalars",      kFunction, kScalarsDone,     [](auto& c) { c.allocator().allocate_bank(Bank::Scalar); }},
  {"scalar-slots", kFunction, kAllocated,       place_scalar_slots_or_retry},
  {"frame",        kFunction, kAllocated,       [](auto& c) { c.allocator().finish_frame(); }},

  // Machine code. A function gets through all this before its callers start, so they know what it clobbers.
  {"layout",       kFunction, kMachine,         [](auto& c) { lay_out_blocks(c.function()); }},
  {"waits",        kFunction, kMachine,         [](auto& c) { insert_waits(c.function(), c.traits); }, counts_waits},
  {"finish",       kFunction, kMachine,         [](auto& c) { c.record_needs(); c.record_clobbers(); }},
  {"prove",        kFunction, kMachine,         [](auto& c) { c.prove_allocation(); }, is_checked},
  {"converge",     kFunction, kMachine,         [](auto& c) { insert_convergence(c.function()); }, parts_lanes},
  {"strip",        kFunction, kMachine,         [](auto& c) { drop_compiler_notes(c.function()); }},

  // The program again: code from object files, the resources of the whole call tree, and the kernel's prologue.
  {"objects",      kProgram,  kMachine,         [](auto& c) { c.link_objects(); }, for_kernel},
  {"resources",    kProgram,  kMachine,         [](auto& c) { c.stamp_program(); }, for_kernel},
  {"prologue",     kProgram,  kRunnable,        [](auto& c) { set_up_scratch(c.program.functions[0], c.traits); }, for_kernel},
});
// clang-format on

constexpr auto kNames = [] {
  std::array<std::string_view, kPasses.size()> names;
  std::ranges::transform(kPasses, names.begin(), &Pass::name);
  return names;
}();

Compiled compile_virtual(const Program& source, const Target& target, const CompileOptions& options);

// As ptxas does.
Compiled compile_without_role_budgets(Program source, const Target& target, CompileOptions options,
                                      SourceLocation needed_at) {
  for (Function& function : source.functions) {
    for_each_instruction(function, [](Instruction& role) {
      if (sets_budget(role)) role.sources.clear();
    });
  }
  options.role_regs.clear();
  Compiled compiled = compile_virtual(source, target, options);
  compiled.notes.push_back(fmt::format(
      "the roles' budgets are ignored, because their paths join before {}, which one of them is too small for",
      describe(source, needed_at)));
  return compiled;
}

Compiled compile_virtual(const Program& source, const Target& target, const CompileOptions& options) {
  Compilation compilation(source, target, options, Output::Kernel);
  try {
    run_passes(kPasses, compilation);
  } catch (const NeedsThreadsApart&) {
    CompileOptions apart = options;
    apart.overrides.switches["threads-apart"] = true;
    return compile_virtual(source, target, apart);
  } catch (const RolesJoin& join) {
    return compile_without_role_budgets(source, target, options, join.location);
  }
  Program& program = compilation.program;
  const Budget& budget = compilation.groups.back().budget;
  const AllocationSummary summary = summarise(program, target);
  if (!budget.is_given) {
    const Usage used{.vgprs = static_cast<int>(summary.vgprs), .agprs = static_cast<int>(summary.agprs)};
    program.allocated.value().max_regs = top_of_step(target, budget, vectors_used(target.vector, used));
  }
  return {std::move(program), summary, budget.origin, budget.notes, compilation.least_budgets()};
}

Compiled pass_through(Program program, const Target& target, const CompileOptions& options) {
  require_runnable(program);
  for (const Function& function : program.functions) require_hardware(program, function, target);
  measure_resources(program);
  require_fit(program, target);
  const AllocationSummary summary = summarise(program, target);
  Compiled compiled{std::move(program), summary, "the allocated file", {}};
  if (gives_budget(options) || options.max_sgprs || options.max_agprs || !options.role_regs.empty())
    compiled.notes.emplace_back("the program is allocated already, so the budget changes nothing");
  if (options.spill_policy)
    compiled.notes.emplace_back("the program is allocated already, so the spill policy is not asked");
  return compiled;
}

// Refuses with the smallest budget that compiles. A later function may need more than the first that was refused.
[[noreturn]] void refuse_budget(const Program& source, const Target& target, CompileOptions options,
                                const BudgetTooSmall& refusal) {
  options.min_waves = options.min_blocks = std::nullopt;
  options.after_pass = {};
  BudgetTooSmall worst = refusal;
  for (bool grows = true; std::exchange(grows, false);) {
    (refusal.bank == Bank::Scalar ? options.max_sgprs : options.max_regs) = worst.needed;
    try {
      compile_virtual(source, target, options);
    } catch (const BudgetTooSmall& again) {
      grows = again.bank == refusal.bank && again.needed > worst.needed;
      if (grows) worst = again;
    }
  }
  const std::string caveat =
      refusal.bank == Bank::Vector ? caveat_of_roles(extract_kernel(source, options.kernel).functions[0], options) : "";
  throw BudgetTooSmall(source, refusal.bank, refusal.given, worst.needed, worst.operation, worst.location, caveat);
}

}  // namespace

constinit const std::span<const std::string_view> kPassNames = kNames;

Compiled compile(const Program& source, const Target& target, const CompileOptions& options) {
  if (source.allocated) return pass_through(source, target, options);
  try {
    return compile_virtual(source, target, options);
  } catch (const BudgetTooSmall& refusal) {
    if (refusal.bank != Bank::Vector && refusal.bank != Bank::Scalar) throw;
    refuse_budget(source, target, options, refusal);
  }
}

void add_object_code(Program& unit, const Target& target, const CompileOptions& options) {
  Compilation compilation(unit, target, options, Output::Object);
  run_passes(kPasses, compilation);
  for (const Group& group : compilation.groups) {
    const std::uint32_t index = group.functions[0];
    Function& function = compilation.program.functions[index];
    count_registers(function);
    // An object keeps no record of spilled values for these to refer to.
    for_each_instruction(function, [](Instruction& instruction) { instruction.spills.clear(); });
    unit.functions[index].linkage.code.push_back({target.name, std::move(function.blocks), function.resources});
  }
}

}  // namespace gpusim::isa
