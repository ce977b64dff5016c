#include "isa/options/budget.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

// Indexed by Bank.
constexpr auto kBankNames = std::to_array<std::string_view>(
    {"vector registers", "AGPRs", "scalar registers", "predicate registers", "convergence registers"});

// Where predicates come out of the scalar file they may take a quarter of it, within these bounds. The least is what
// one instruction can need: a select of predicates, with its result.
constexpr int kScalarsPerPredicateWord = 4;
constexpr int kLeastPredicates = 4;
constexpr int kMostPredicates = 16;

// A user's figure is cut to this, which no GPU reaches, so that sums of figures fit an int.
constexpr std::uint64_t kLargestFigure = 1 << 20;

int clamped(std::uint64_t count) { return static_cast<int>(std::min(count, kLargestFigure)); }
int threads_in(const Dim3& block) { return clamped(block.count()); }

class BudgetChooser {
 public:
  BudgetChooser(const Function& kernel, const Target& target, const CompileOptions& options)
      : directives_(kernel.directives), role_budgets_(role_budgets_of(kernel)), target_(target), options_(options) {
    declared_threads_ = directives_.required_block ? threads_in(*directives_.required_block)
                                                   : clamped(directives_.max_threads.value_or(0));
    budget_.launch.block_threads = options.block            ? threads_in(*options.block)
                                   : declared_threads_ != 0 ? declared_threads_
                                                            : target.wave_size * target.simds;
    budget_.launch.shared_bytes = clamped(kernel.resources.shared_bytes) + clamped(options.dynamic_shared_bytes);
    budget_.vectors = largest_vector_budget(target);
    budget_.scalars = target.scalar.max_per_wave + target.scalar.reserved;
    budget_.origin = "the compiler's choice";
  }

  Budget run(std::optional<std::uint32_t> object_cap) {
    if (options_.max_regs) cap(clamped(*options_.max_regs), "--max-regs");
    if (options_.min_waves)
      cap_for_occupancy(target_.wave_size * target_.simds, {.waves_per_simd = clamped(*options_.min_waves)},
                        "--min-waves", true);
    if (options_.min_blocks)
      cap_for_occupancy(budget_.launch.block_threads, {.blocks_per_sm = clamped(*options_.min_blocks)}, "--min-blocks",
                        true);
    if (!budget_.is_given) follow_directives();
    if (object_cap) cap(clamped(*object_cap), "the objects' cap");
    clamp_to_hardware();
    if (const auto scalars = options_.max_sgprs ? options_.max_sgprs : directives_.max_sgprs)
      budget_.scalars = std::min(budget_.scalars, clamped(*scalars));
    budget_.agprs = std::min({target_.vector.max_agprs, budget_.vectors, clamped(options_.max_agprs.value_or(~0U))});
    return std::move(budget_);
  }

 private:
  void cap(int vectors, const std::string& origin) {
    if (vectors < budget_.vectors || !budget_.is_given) budget_.origin = origin;
    budget_.vectors = budget_.is_given ? std::min(budget_.vectors, vectors) : vectors;
    budget_.is_given = true;
  }

  // Like the vendors' compilers, this leaves shared memory out: the goal only sets the registers.
  void cap_for_occupancy(int threads, OccupancyGoal goal, const std::string& origin, bool is_binding) {
    const Usage usage{.block_threads = threads};
    if (const std::optional<int> vectors = most_vector_registers(target_, usage, goal)) {
      cap(*vectors, origin);
      budget_.scalars =
          std::min(budget_.scalars, most_scalar_registers(target_, usage, goal).value_or(budget_.scalars));
      return;
    }
    const Occupancy most = occupancy(target_, usage);
    const std::string problem =
        goal.waves_per_simd != 0 ? fmt::format("{} asks for {} waves, but a SIMD of {} holds at most {}", origin,
                                               goal.waves_per_simd, target_.name, most.waves_per_simd)
                                 : fmt::format("{} asks for {} blocks of {} threads, but {} holds at most {}", origin,
                                               goal.blocks_per_sm, threads, target_.name, most.blocks_per_sm);
    if (is_binding) throw InputError(problem);
    budget_.notes.push_back(problem + "; it is ignored");
  }

  void follow_directives() {
    if (directives_.max_regs) cap(clamped(*directives_.max_regs), ".maxnreg");
    if (directives_.min_waves) {
      cap_for_occupancy(target_.wave_size * target_.simds, {.waves_per_simd = clamped(*directives_.min_waves)},
                        "the kernel's least waves", false);
    }
    if (declared_threads_ == 0) return;
    if (directives_.min_blocks)
      cap_for_occupancy(declared_threads_, {.blocks_per_sm = clamped(*directives_.min_blocks)}, ".minnctapersm", false);
    const int fitting = most_vector_registers(target_, {.block_threads = declared_threads_}).value_or(budget_.vectors);
    // As in ptxas, the size of the block is enough to give roles their registers. They need no more than the most that
    // one of them goes up to.
    if (!budget_.is_given && !role_budgets_.empty())
      return cap(role_budgets_.size() > 1 ? std::min(fitting, clamped(role_budgets_.back())) : fitting, ".maxntid");
    if (fitting >= budget_.vectors) return;
    budget_.vectors = fitting;
    if (budget_.is_given) budget_.origin = directives_.wave_size ? "HIP's bound on the threads" : ".maxntid";
  }

  void clamp_to_hardware() {
    const auto change = [&](int vectors, const std::string& why) {
      if (budget_.is_given)
        budget_.notes.push_back(fmt::format("the budget of {} register{} is {} to {}, {}", budget_.vectors,
                                            budget_.vectors == 1 ? "" : "s",
                                            vectors > budget_.vectors ? "raised" : "lowered", vectors, why));
      budget_.vectors = vectors;
    };
    if (budget_.vectors < target_.vector.smallest_cap && target_.vector.smallest_cap > 1)
      change(target_.vector.smallest_cap, fmt::format("the least that the compiler for {} accepts", target_.name));
    const int largest = largest_vector_budget(target_);
    const int launching =
        most_vector_registers(target_, {.block_threads = budget_.launch.block_threads}).value_or(largest);
    if (budget_.vectors <= launching) return;
    change(launching, launching == largest
                          ? fmt::format("the most that a thread of {} can have", target_.name)
                          : fmt::format("so that a block of {} threads can launch", budget_.launch.block_threads));
  }

  const Directives& directives_;
  const std::vector<std::uint32_t> role_budgets_;
  const Target& target_;
  const CompileOptions& options_;
  int declared_threads_ = 0;
  Budget budget_;
};

}  // namespace

BudgetTooSmall::BudgetTooSmall(const Program& program, Bank short_bank, int given_count, int needed_count,
                               const Operation& needed_by, SourceLocation needed_at, std::string_view caveat)
    : InputError(
          error_at(program, needed_at,
                   fmt::format("{} {} are too few: an instruction needs a budget of at least {} ({}){}", given_count,
                               kBankNames[index_of(short_bank)], needed_count, mnemonic(needed_by), caveat))),
      operation(needed_by),
      location(needed_at),
      bank(short_bank),
      given(given_count),
      needed(needed_count) {}

bool gives_budget(const CompileOptions& options) { return options.max_regs || options.min_waves || options.min_blocks; }

Budget choose_budget(const Function& kernel, const Target& target, const CompileOptions& options,
                     std::optional<std::uint32_t> object_cap) {
  return BudgetChooser(kernel, target, options).run(object_cap);
}

std::vector<std::uint32_t> role_budgets_of(const Function& kernel) {
  std::set<std::uint32_t> budgets;
  for_each_instruction(kernel, [&](const Instruction& role) {
    if (sets_budget(role)) budgets.insert(role.sources[0].bits);
  });
  return {budgets.begin(), budgets.end()};
}

std::string caveat_of_roles(const Function& kernel, const CompileOptions& options) {
  const std::vector<std::uint32_t> asked = options.role_regs.empty() ? role_budgets_of(kernel) : options.role_regs;
  if (asked.empty()) return "";
  return fmt::format("; to run, it also needs the average of its roles' budgets ({}) over a block's threads",
                     fmt::join(asked, ", "));
}

void require_count_for_each_role(const Function& kernel, const std::vector<std::uint32_t>& counts) {
  const std::vector<std::uint32_t> own = role_budgets_of(kernel);
  if (own.size() == counts.size()) return;
  const std::string name = plain_name(kernel.name);
  if (own.empty()) throw InputError(fmt::format("--role-regs is given, but no role of {} sets a budget", name));
  throw InputError(fmt::format("--role-regs takes a count for each budget that the roles of {} set, as in {}", name,
                               fmt::join(own, ",")));
}

void replace_role_budgets(Function& kernel, const std::vector<std::uint32_t>& counts, int at_launch) {
  if (counts.empty()) return;
  require_count_for_each_role(kernel, counts);
  const std::vector<std::uint32_t> own = role_budgets_of(kernel);
  for_each_instruction(kernel, [&](Instruction& role) {
    if (!sets_budget(role)) return;
    const std::uint64_t written = role.sources[0].bits;
    const std::uint32_t count = counts[std::ranges::find(own, written) - own.begin()];
    role.sources[0].bits = count;
    // PTX's roles are named after their budgets.
    std::string& name = kernel.roles[role.offset];
    if (name.ends_with(fmt::format(" to {}", written)))
      name = fmt::format("{} to {}", std::cmp_less(count, at_launch) ? "down" : "up", count);
  });
}

void settle_role_budgets(const Program& program, Function& kernel, const Target& target, Budget& budget) {
  bool dropped = false;
  for_each_instruction(kernel, [&](Instruction& role) {
    if (!sets_budget(role)) return;
    // PTX may ask for 256, of which one cannot be named.
    if (std::cmp_greater(role.sources[0].bits, target.vector.max_per_wave + 1)) {
      throw error_at(
          program, role.location,
          fmt::format("the role '{}' asks for {} registers, but a thread of {} can have {}", kernel.roles[role.offset],
                      role.sources[0].bits, target.name, target.vector.max_per_wave));
    }
    role.sources[0].bits = std::min<std::uint64_t>(role.sources[0].bits, target.vector.max_per_wave);
    dropped = !budget.is_given;
    if (dropped) return role.sources.clear();
    budget.least_of_roles =
        std::min(budget.least_of_roles.value_or(budget.vectors), static_cast<int>(role.sources[0].bits));
  });
  if (dropped)
    budget.notes.emplace_back(
        "the roles' budgets are ignored, because nothing gives the count at launch; set --max-regs or the kernel's "
        "max_regs");
}

int usable_vectors(const Target& target, int budget) {
  return std::min(budget, target.vector.max_per_wave) - target.unusable_vectors();
}

int usable_predicates(const Target& target, const Budget& budget) {
  if (target.traits.predicate_registers != 0) return static_cast<int>(target.traits.predicate_registers);
  return std::clamp(budget.scalars / kScalarsPerPredicateWord / target.words_per_mask(), kLeastPredicates,
                    kMostPredicates);
}

int usable_scalars(const Target& target, const Budget& budget, int predicates) {
  const int for_predicates = target.traits.predicate_registers == 0 ? predicates * target.words_per_mask() : 0;
  return budget.scalars - target.scalar.reserved - static_cast<int>(target.traits.scratch_scalars) - for_predicates;
}

int expected_waves(const Target& target, const Budget& budget, int vectors) {
  const Usage usage =
      target.compiler_reports_occupancy ? budget.launch : Usage{.block_threads = target.wave_size * target.simds};
  const Occupancy reached = occupancy(target, with_vector_budget(target, usage, vectors));
  return reached.compiler_waves_per_simd.value_or(reached.waves_per_simd);
}

int top_of_step(const Target& target, const Budget& budget, int vectors) {
  int top = std::min(vectors, budget.vectors);
  const int waves = expected_waves(target, budget, top);
  while (top < budget.vectors && expected_waves(target, budget, top + 1) == waves) ++top;
  return top;
}

}  // namespace gpusim::isa
