#include "isa/alloc/allocator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "isa/alloc/assign.hpp"
#include "isa/alloc/coalesce.hpp"
#include "isa/alloc/colourable.hpp"
#include "isa/alloc/demand.hpp"
#include "isa/alloc/holds.hpp"
#include "isa/alloc/separate_tuples.hpp"
#include "isa/alloc/serialise.hpp"
#include "isa/alloc/spill.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/analysis/roles.hpp"
#include "isa/support/error.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();
// Scalar spills take at most one vector register in this many; the rest go to scratch.
constexpr int kVectorsPerLaneRegister = 16;
// Scalar registers that masks, and the longer live ranges of the wave's graph, are likely to add.
constexpr int kMaskAllowance = 24;
// Tuples of scalars and masks start at a multiple of their size, up to this.
constexpr int kScalarAlignment = 4;
// AGPRs that share a file with the vector registers are taken in blocks of this many.
constexpr int kAgprBlock = 4;
// A sequence leaves this many registers to its operands: three aligned pairs, wherever its temporaries end.
constexpr int kSequenceOperands = 8;
constexpr int kFrameAlignment = 16;

bool writes_bank(const Function& function, Bank bank) {
  if (std::ranges::count(function.values, bank, &Value::bank) == 0) return false;
  const auto is_own = [&](const Operand& result) {
    return result.is_value() && is_in_bank(function, result.value(), bank);
  };
  return std::ranges::any_of(function.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.instructions,
                               [&](const Instruction& writer) { return std::ranges::any_of(writer.results, is_own); });
  });
}

// Accumulators leave at least a quarter of a shared file to the vector registers.
int agpr_share(int budget) {
  const int three_quarters = budget * 3 / 4;
  return three_quarters / kAgprBlock * kAgprBlock;
}

}  // namespace

Allocator::Allocator(Function& function, AllocationJob job)
    : function_(function), job_(std::move(job)), target_(job_.target), traits_(target_.traits) {
  for_each_instruction(function, [&](const Instruction& instruction) {
    has_role_budgets_ |= sets_budget(instruction);
    if (instruction.opcode != Opcode::Call) return;
    calls_ = true;
    clobbered_ = std::max(clobbered_, job_.clobbers(instruction, Bank::Vector));
  });
}

void Allocator::begin_stage(Bank bank) {
  const bool is_vector = bank == Bank::Vector;
  // How many vector registers the scalars' spills take is known only after the scalar stage.
  if (is_vector && lane_registers_ == 0 && may_need_lane_registers()) before_vectors_ = function_;
  if (!writes_bank(function_, bank)) return;
  BankAnalyses& analyses = analyses_.emplace(function_, bank);
  if (is_vector) has_wgmma_ = has_wgmma(analyses.occurrences());
  if (is_vector) require_least_vectors();
  const int limit = limit_of(bank);
  Stage& stage = stage_.emplace(
      Stage{.bank = bank,
            .limit = limit,
            .preferred = limit,
            .max_alignment = is_per_wave(bank) ? kScalarAlignment : static_cast<int>(traits_.tuple_alignment),
            .register_banks = is_vector && job_.mechanisms.bank_aware ? static_cast<int>(traits_.register_banks) : 1,
            .mechanisms = job_.mechanisms,
            .clobbers = [this, bank](const Instruction& call) { return job_.clobbers(call, bank); },
            .costs = &target_.costs,
            .spill_policy = job_.spill_policy});
  if (!is_vector) {
    const LeastRegisters least = least_registers(function_, analyses);
    if (least.count > limit) refuse(bank, least.count - limit, least);
    return;
  }
  if (has_role_budgets_) apply_role_budgets(stage);
  stage.most_temporaries = std::max(0, stage.tightest_limit(function_) - kSequenceOperands);
}

void Allocator::coalesce_copies() {
  Stage& stage = stage_.value();
  BankAnalyses& analyses = analyses_.value();
  const bool holds = has_wgmma_ && stage.bank == Bank::Vector;
  if (holds) {
    coalesce_accumulators(function_);
    hold_until_complete(function_);
    analyses.forget();
  }
  if (job_.mechanisms.coalescing) coalesce(function_, analyses);
  if (job_.mechanisms.coalescing && colours_whole_ranges()) coalesce_running_sums(function_, analyses);
  separate_tuples(function_, stage, analyses);
  if (!holds) return;
  analyses.forget();
  // Separating tuples has given some wgmmas copies of their sources.
  drop_holds(function_);
  hold_until_complete(function_);
  stage.pins = choose_pins(function_, stage);
  pins_wgmma_operands_ = stage.pins == Stage::Pins::Operands;
  if (pins_wgmma_operands_) return;
  drop_holds(function_);
  hold_across_issue(function_);
}

void Allocator::spill_to_limit() {
  const std::size_t before = function_.spills.size();
  const int peak =
      (colours_whole_ranges() ? spill_until_colourable : spill)(function_, stage_.value(), analyses_.value());
  unspilled_peak_ = function_.spills.size() == before ? std::optional(peak) : std::nullopt;
}

void Allocator::assign_registers() {
  Stage& stage = stage_.value();
  // A function that fits its budget should not lose a wave just to save some moves.
  if (stage.bank == Bank::Vector && !calls_ && !has_role_budgets_ && unspilled_peak_) {
    const int needed = *unspilled_peak_ + target_.unusable_vectors();
    stage.preferred = std::min(stage.limit, usable_vectors(target_, top_of_step(target_, job_.budget, needed)));
  }
  if (job_.mechanisms.coalescing && (stage.bank == Bank::Vector || stage.bank == Bank::Accumulator))
    coalesce_running_sums(function_, analyses_.value());
  used_[index_of(stage.bank)] = assign(function_, stage, analyses_.value());
  if (has_wgmma_ && stage.bank == Bank::Vector) {
    drop_holds(function_);
    for_each_instruction(function_, [](Instruction& product) {
      if (is_wgmma(product.opcode)) product.kept.clear();
    });
  }
  stage_.reset();
  analyses_.reset();
}

void Allocator::allocate_bank(Bank bank) {
  begin_stage(bank);
  if (!has_stage()) return;
  coalesce_copies();
  spill_to_limit();
  assign_registers();
}

void Allocator::serialise() {
  if (!has_wgmma_) return;
  const std::vector<Serialisation> causes = serialise_wgmmas(function_);
  note_.reset();
  if (causes.empty()) return;
  const bool leaves = is_one_of(causes[0].opcode, {Opcode::Call, Opcode::Return});
  const std::string why = leaves                  ? "none can be in flight across a call or a return"
                          : !pins_wgmma_operands_ ? "the budget cannot hold all their operands in flight"
                                                  : fmt::format("the '{}' there needs a register that is in flight",
                                                                name_of(causes[0].opcode));
  note_ = fmt::format("wgmmas are serialised, with {} for {}, because {}",
                      causes.size() == 1 ? "an added wait" : fmt::format("{} added waits, the first", causes.size()),
                      describe(job_.program, causes[0].location), why);
}

// A callee would destroy AGPRs, and its shared words would clash with its caller's.
void Allocator::place_vector_slots() {
  const Budget& budget = job_.budget;
  const int vectors = round_up(std::max(used(Bank::Vector), vector_limit()), target_.vector.agpr_alignment);
  const int agprs = agprs_share_file() ? std::min(budget.agprs, budget.vectors - vectors) : budget.agprs;
  const bool may_use_agprs = job_.mechanisms.agpr_spills && function_.is_kernel && !calls_ && !has_role_budgets_;
  Resources& resources = function_.resources;
  std::vector<SpillArea> areas{
      {SpillRoute::Accumulator, may_use_agprs ? agprs - used(Bank::Accumulator) : 0, used(Bank::Accumulator)},
      {SpillRoute::Shared, function_.is_kernel ? job_.shared_spill_words : 0,
       round_up(static_cast<int>(resources.shared_bytes), 4), 4 * budget.launch.block_threads},
      scratch_area()};
  std::erase_if(areas, [](const SpillArea& area) { return area.capacity <= 0; });
  place_slots(function_, slot_rules(widest_spill()), areas);
  grow_frame(areas.back());
  const auto shared = std::ranges::find(areas, SpillRoute::Shared, &SpillArea::route);
  if (shared == areas.end() || shared->used == 0) return;
  resources.shared_spill_bytes = shared->used * shared->stride;
  resources.shared_bytes = shared->base + resources.shared_spill_bytes;
  function_.directives.max_threads = budget.launch.block_threads;
}

bool Allocator::place_scalar_slots() {
  const int limit = vector_limit();
  const int spare = limit - first_lane_register();
  std::vector<SpillArea> areas{
      {SpillRoute::Lane, has_lane_spills() ? spare * target_.wave_size : 0, first_lane_register()}, scratch_area()};
  place_slots(function_, slot_rules(1), areas);
  const SpillArea& lanes = areas[0];
  const SpillArea& scratch = areas[1];
  const int wanted = std::min(divide_up(lanes.used + scratch.used, target_.wave_size), limit / kVectorsPerLaneRegister);
  std::optional<Function> before = std::exchange(before_vectors_, std::nullopt);
  if (before && scratch.used != 0 && wanted > spare && limit - wanted >= std::max(least_vectors_, clobbered_)) {
    function_ = std::move(*before);
    lane_registers_ = wanted;
    return false;
  }
  grow_frame(scratch);
  return true;
}

void Allocator::finish_frame() {
  if (!function_.is_kernel) save_callee_saved();
  widen_spills(function_, slot_rules(widest_spill()));
  std::uint32_t& bytes = function_.resources.frame_bytes;
  if (calls_) bytes = round_up(bytes, kFrameAlignment);
}

int Allocator::limit_of(Bank bank) const {
  const Budget& budget = job_.budget;
  switch (bank) {
    case Bank::Vector: return vector_limit() - lane_registers_;
    case Bank::Accumulator:
      return agprs_share_file() ? std::min(budget.agprs, agpr_share(budget.vectors)) : budget.agprs;
    case Bank::Scalar: return usable_scalars(target_, budget, used(Bank::Predicate));
    case Bank::Predicate: return usable_predicates(target_, budget);
    case Bank::Convergence: return static_cast<int>(traits_.convergence_registers);
  }
  return 0;
}

// The vector registers that the budget leaves beside the AGPRs in use.
int Allocator::vector_limit() const {
  const int agprs = agprs_share_file() ? used(Bank::Accumulator) : 0;
  const int alignment = agprs != 0 ? target_.vector.agpr_alignment : 1;
  return usable_vectors(target_, (job_.budget.vectors - agprs) / alignment * alignment);
}

// Whether this stage works as Chaitin's allocator does. Under role budgets there is no one limit to lower.
bool Allocator::colours_whole_ranges() const {
  return stage_.value().bank == Bank::Vector && !job_.mechanisms.splitting && !job_.mechanisms.linear_scan &&
         !has_role_budgets_;
}

bool Allocator::agprs_share_file() const { return target_.vector.agpr_file == AgprFile::Unified; }

// A register for lane spills would have to suit every role, and in a callee every caller.
bool Allocator::has_lane_spills() const {
  return function_.is_kernel && job_.mechanisms.lane_spills && !has_role_budgets_;
}

bool Allocator::may_need_lane_registers() const {
  if (!has_lane_spills() || job_.budget.vectors < kVectorsPerLaneRegister) return false;
  return calls_ || peak_pressure(function_, in_bank(function_, Bank::Scalar)) + kMaskAllowance > limit_of(Bank::Scalar);
}

// The first vector register that holds no value and that no call destroys.
int Allocator::first_lane_register() const {
  return std::max(used(Bank::Vector), std::min(clobbered_, vector_limit()));
}

void Allocator::apply_role_budgets(Stage& stage) const {
  stage.unusable = target_.unusable_vectors();
  stage.entry_limits = find_entry_budgets(function_, stage.limit + stage.unusable);
  for (int& limit : stage.entry_limits) limit -= stage.unusable;
  for_each_instruction(function_, [&](const Instruction& instruction) {
    stage.preferred = stage.limit = std::max(stage.limit, stage.limit_after(instruction, 0));
  });
}

void Allocator::require_least_vectors() {
  const LeastRegisters least =
      has_role_budgets_ ? least_vectors_under(function_, nullptr) : least_registers(function_, analyses_.value());
  const int limit = limit_of(Bank::Vector);
  if (least.count > limit) refuse(Bank::Vector, least.count - limit, least);
  least_vectors_ = least.count;
  least_budgets_ = {as_budget(least)};
  if (!has_role_budgets_) return;
  for_each_instruction(function_, [&](const Instruction& role) {
    if (sets_budget(role)) require_role_budget(role);
  });
}

void Allocator::require_role_budget(const Instruction& role) {
  LeastBudget& least = least_budgets_.emplace_back(as_budget(least_vectors_under(function_, &role)));
  least.role = role.offset;
  if (least.registers <= role.sources[0].bits) return;
  for_each_instruction(function_, [&](const Instruction& other) {
    if (!job_.may_drop_role_budgets || !sets_budget(other) || other.sources[0].bits < least.registers) return;
    const LeastBudget shared = as_budget(least_vectors_under(function_, &other));
    if (shared.registers == least.registers && on_one_line(shared.location, least.location))
      throw RolesJoin(least.location);
  });
  throw error_at(job_.program, least.location,
                 fmt::format("the role '{}' needs a budget of at least {}{}, but has {}", function_.roles[role.offset],
                             least.registers, least.instruction.empty() ? "" : ", for " + least.instruction,
                             role.sources[0].bits));
}

LeastBudget Allocator::as_budget(const LeastRegisters& least) const {
  return {std::nullopt, static_cast<std::uint32_t>(least.count + target_.unusable_vectors()),
          least.count == 0 ? "" : mnemonic(least.needed_by), least.needed_at};
}

void Allocator::refuse(Bank bank, int shortfall, const LeastRegisters& least) const {
  const int given = bank == Bank::Vector   ? job_.budget.vectors
                    : bank == Bank::Scalar ? job_.budget.scalars
                                           : limit_of(bank);
  throw BudgetTooSmall(job_.program, bank, given, given + shortfall, least.needed_by, least.needed_at);
}

int Allocator::widest_spill() const { return job_.mechanisms.wide_spills ? static_cast<int>(traits_.spill_words) : 1; }

SlotRules Allocator::slot_rules(int widest) const {
  return {target_.wave_size, widest, static_cast<int>(traits_.tuple_alignment), job_.mechanisms.slot_reuse};
}

// The rest of the frame, from an offset at which the widest access is aligned.
SpillArea Allocator::scratch_area() const {
  const int alignment = 4 * static_cast<int>(std::bit_floor(static_cast<unsigned>(widest_spill())));
  return {SpillRoute::Scratch, kUnlimited, round_up(static_cast<int>(function_.resources.frame_bytes), alignment)};
}

void Allocator::grow_frame(const SpillArea& scratch) {
  if (scratch.used != 0) function_.resources.frame_bytes = scratch.base + 4 * scratch.used;
}

void Allocator::save_callee_saved() {
  SpillArea area = scratch_area();
  std::vector<Instruction> saves;
  std::vector<Instruction> restores;
  for (int index = job_.caller_saved; index < first_lane_register(); ++index, ++area.used) {
    const Operand saved = Operand::physical(Bank::Vector, index);
    saves.push_back(
        make_instruction({.opcode = Opcode::Spill, .space = Space::Local}, {}, {saved}, function_.location));
    restores.push_back(
        make_instruction({.opcode = Opcode::Reload, .space = Space::Local}, {saved}, {}, function_.location));
    saves.back().offset = restores.back().offset = area.base + 4 * area.used;
  }
  grow_frame(area);
  std::vector<Instruction>& first = function_.blocks.front().instructions;
  first.insert(first.begin() + (first[0].opcode == Opcode::Arguments ? 1 : 0), saves.begin(), saves.end());
  std::vector<Instruction>& last = function_.blocks.back().instructions;
  if (last.back().opcode == Opcode::Return) last.insert(last.end() - 1, restores.begin(), restores.end());
}

}  // namespace gpusim::isa
