#include "isa/alloc/allocate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "isa/alloc/slots.hpp"
#include "isa/alloc/stage.hpp"
#include "isa/machine/masks.hpp"
#include "isa/support/error.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();
// One comparison's sources, guard and result, or a select of predicates.
constexpr int kLeastPredicates = 4;
constexpr int kMostCarvedPredicates = 16;
// Scalar spills take at most one vector register in this many; the rest go to scratch.
constexpr int kVectorsPerCarrier = 16;
// Scalar registers that masks and long lives on the wave's graph are likely to add.
constexpr int kMaskAllowance = 24;
constexpr int kFrameAlignment = 16;

bool any_result(const Function& function, const std::function<bool(const Operand&)>& holds) {
  bool found = false;
  for_each_instruction(function, [&](const Instruction& instruction) {
    found = found || std::ranges::any_of(instruction.results, holds);
  });
  return found;
}

class Allocator {
 public:
  Allocator(Function& function, const AllocationJob& job)
      : function_(function), job_(job), target_(job.target), traits_(job.target.traits) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      has_role_budgets_ |= sets_budget(instruction);
      if (instruction.opcode != Opcode::Call) return;
      calls_ = true;
      clobbered_ = std::max(clobbered_, job.clobbers(instruction, Bank::Vector));
    });
  }

  void run() {
    predicates_ = run_stage(Bank::Predicate, usable_predicates(target_, job_.budget));
    agprs_ = run_stage(Bank::Accumulator, agpr_limit());
    // How many vector registers the scalars' spills take is known only afterwards, so it may take a second try.
    const std::optional<Function> untouched = may_need_carriers() ? std::optional(function_) : std::nullopt;
    if (const int carriers = finish(0, untouched.has_value()); carriers != 0) {
      function_ = *untouched;
      finish(carriers, false);
    }
  }

 private:
  bool may_need_carriers() const {
    if (!has_lane_spills() || job_.budget.vectors < kVectorsPerCarrier) return false;
    return calls_ || peak_pressure(function_, in_bank(function_, Bank::Scalar)) + kMaskAllowance >
                         usable_scalars(target_, job_.budget, predicates_);
  }

  // A carrier would have to suit every role, and in a callee every caller.
  bool has_lane_spills() const { return function_.is_kernel && job_.mechanisms.lane_spills && !has_role_budgets_; }

  // Gives the number of vector registers that should have been set aside, if it may ask for a second try.
  int finish(int carriers, bool may_retry) {
    const int limit = vector_limit();
    const int vectors = run_stage(Bank::Vector, limit - carriers);
    place_vector_slots(vectors);
    const bool has_own_bank = traits_.convergence_registers != 0;
    lower_masks(function_, has_own_bank ? Bank::Convergence : Bank::Scalar, target_.wave_size);
    job_.after_pass("masks", function_);
    run_stage(Bank::Convergence, static_cast<int>(traits_.convergence_registers));
    run_stage(Bank::Scalar, usable_scalars(target_, job_.budget, predicates_));

    const int first_carrier = std::max(vectors, std::min(clobbered_, limit));
    const int lanes = has_lane_spills() ? (limit - first_carrier) * target_.wave_size : 0;
    std::vector<SpillArea> areas{{SpillRoute::Lane, lanes, first_carrier}, scratch_area()};
    place_slots(function_, slot_rules(1), areas);
    const int wanted =
        std::min(divide_up(areas[0].used + areas[1].used, target_.wave_size), limit / kVectorsPerCarrier);
    if (may_retry && areas[1].used != 0 && wanted > limit - first_carrier &&
        limit - wanted >= std::max(least_vectors_, clobbered_))
      return wanted;
    grow_frame(areas[1]);
    if (!function_.is_kernel) save_callers_registers(first_carrier);
    widen_spills(function_, slot_rules(widest_spill()));
    if (calls_)
      function_.resources.frame_bytes = round_up(static_cast<int>(function_.resources.frame_bytes), kFrameAlignment);
    return 0;
  }

  bool shares_file() const { return target_.vector.agpr_file == AgprFile::Unified; }

  // In a shared file, accumulators leave the vector registers a quarter of it.
  int agpr_limit() const {
    return shares_file() ? std::min(job_.budget.agprs, job_.budget.vectors * 3 / 16 * 4) : job_.budget.agprs;
  }

  int vector_limit() const {
    const int alignment = target_.vector.agpr_alignment;
    return usable_vectors(target_, shares_file() && agprs_ != 0 ? (job_.budget.vectors - agprs_) / alignment * alignment
                                                                : job_.budget.vectors);
  }

  int run_stage(Bank bank, int limit) {
    const ValueFilter tracked = in_bank(function_, bank);
    if (!any_result(function_, [&](const Operand& result) { return result.is_value() && tracked(result.value()); }))
      return 0;
    const bool is_vector = bank == Bank::Vector;
    Stage stage{bank,
                limit,
                limit,
                is_per_wave(bank) ? 4 : static_cast<int>(traits_.tuple_alignment),
                is_vector && job_.mechanisms.bank_aware ? static_cast<int>(traits_.register_banks) : 1,
                job_.mechanisms,
                [&](const Instruction& call) { return job_.clobbers(call, bank); }};
    const auto [least, needed_at] = least_registers(function_, bank);
    if (least > limit) refuse(bank, limit, least, needed_at);
    if (is_vector && has_role_budgets_) apply_role_budgets(stage, least);
    if (is_vector) least_vectors_ = least;
    if (job_.mechanisms.coalescing) coalesce(function_, stage);
    separate_tuples(function_, stage);
    if (is_vector) job_.after_pass("coalesce", function_);
    const std::size_t spills_before = function_.spills.size();
    spill(function_, stage);
    if (is_vector) job_.after_pass("spill", function_);
    if (is_vector && !calls_ && !has_role_budgets_ && function_.spills.size() == spills_before)
      stage.preferred = std::min(
          limit, usable_vectors(target_, top_of_step(target_, job_.budget,
                                                     peak_pressure(function_, tracked) + target_.unusable_vectors())));
    if (job_.mechanisms.coalescing && !is_per_wave(bank)) join_running_sums(function_, bank);
    const int used = assign(function_, stage);
    if (is_vector) job_.after_pass("assign", function_);
    return used;
  }

  // Where waves of different roles meet again, the smaller budget holds.
  void apply_role_budgets(Stage& stage, int least) const {
    stage.unusable = target_.unusable_vectors();
    stage.entry_limits = BlockMap<int>(function_.blocks.size(), kUnlimited);
    stage.entry_limits[kEntryBlock] = stage.limit;
    for (bool changed = true; std::exchange(changed, false);) {
      for (const BlockId block : function_.blocks.ids()) {
        int limit = stage.entry_limits[block];
        for (const Instruction& instruction : function_.blocks[block].instructions) {
          limit = stage.limit_after(instruction, limit);
          stage.preferred = stage.limit = std::max(stage.limit, limit);
          if (limit < least)
            throw error_at(job_.program, instruction.location,
                           fmt::format("the role '{}' needs a budget of at least {}",
                                       function_.roles[instruction.offset], least + stage.unusable));
        }
        for (const BlockId next : function_.blocks[block].successors)
          changed |= limit < std::exchange(stage.entry_limits[next], std::min(limit, stage.entry_limits[next]));
      }
    }
  }

  [[noreturn]] void refuse(Bank bank, int limit, int least, SourceLocation needed_at) const {
    const int given = bank == Bank::Vector ? job_.budget.vectors : bank == Bank::Scalar ? job_.budget.scalars : limit;
    throw BudgetTooSmall(job_.program, needed_at, bank, given, given + least - limit);
  }

  int widest_spill() const { return job_.mechanisms.wide_spills ? static_cast<int>(traits_.spill_words) : 1; }
  SlotRules slot_rules(int widest) const {
    return {target_.wave_size, widest, static_cast<int>(traits_.tuple_alignment), job_.mechanisms.slot_reuse};
  }

  SpillArea scratch_area() const {
    return {SpillRoute::Scratch, kUnlimited,
            round_up(static_cast<int>(function_.resources.frame_bytes),
                     4 * static_cast<int>(std::bit_floor(static_cast<unsigned>(widest_spill()))))};
  }

  void grow_frame(const SpillArea& scratch) {
    if (scratch.used != 0) function_.resources.frame_bytes = scratch.base + 4 * scratch.used;
  }

  // A callee would destroy AGPRs, and its shared words would clash with its caller's.
  void place_vector_slots(int vectors) {
    const Budget& budget = job_.budget;
    const int agprs = shares_file()
                          ? std::min(budget.agprs, budget.vectors - round_up(std::max(vectors, vector_limit()),
                                                                             target_.vector.agpr_alignment))
                          : budget.agprs;
    const bool may_use_agprs = job_.mechanisms.agpr_spills && function_.is_kernel && !calls_ && !has_role_budgets_;
    Resources& resources = function_.resources;
    std::vector<SpillArea> areas{
        {SpillRoute::Accumulator, may_use_agprs ? agprs - agprs_ : 0, agprs_},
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

  void save_callers_registers(int vectors) {
    SpillArea area = scratch_area();
    std::vector<Instruction> saves;
    std::vector<Instruction> restores;
    for (int index = job_.caller_saved; index < vectors; ++index, ++area.used) {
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

  Function& function_;
  const AllocationJob& job_;
  const Target& target_;
  const Traits& traits_;
  bool calls_ = false;
  bool has_role_budgets_ = false;
  int clobbered_ = 0;  // the most vector registers that a call destroys
  int predicates_ = 0;
  int agprs_ = 0;
  int least_vectors_ = 0;
};

}  // namespace

int usable_vectors(const Target& target, int budget) {
  return std::min(budget, target.vector.max_per_wave) - target.unusable_vectors();
}

int usable_predicates(const Target& target, const Budget& budget) {
  if (target.traits.predicate_registers != 0) return static_cast<int>(target.traits.predicate_registers);
  return std::clamp(budget.scalars / 4 / target.words_per_mask(), kLeastPredicates, kMostCarvedPredicates);
}

int usable_scalars(const Target& target, const Budget& budget, int predicates) {
  const int carved = target.traits.predicate_registers == 0 ? predicates * target.words_per_mask() : 0;
  return budget.scalars - target.scalar.reserved - static_cast<int>(target.traits.scratch_scalars) - carved;
}

void allocate(Function& function, const AllocationJob& job) { Allocator(function, job).run(); }

}  // namespace gpusim::isa
