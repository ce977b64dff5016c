// Turns evictions into code: stores where they run least often, reloads as early as a register is free.
#include "isa/alloc/spill.hpp"

#include <optional>

#include "isa/alloc/coalesce.hpp"
#include "isa/alloc/demand.hpp"
#include "isa/alloc/evictions.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/whole_spills.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

// The gaps that tuples can add to an instruction's demand.
constexpr int kTupleSlack = 8;
// In instructions: about the latency of a reload that hits in L1.
constexpr std::size_t kReloadLead = 24;

// An instruction that recomputes `value`, one of the writer's results, anywhere and from no register.
std::optional<Instruction> rematerialization_of(const Instruction& writer, ValueId value) {
  if (!writer.guard.is_none() || writer.sources.size() != 1) return std::nullopt;
  const Operand& source = writer.sources[0];
  if (source.is_value() || source.is_register() || reads_clock(writer)) return std::nullopt;
  const std::vector<ValueId> written = values_of(writer.results);
  const bool loads = writer.opcode == Opcode::Load && is_read_only(writer.space) && bits_of(writer.type) >= 32;
  if (!loads && (writer.opcode != Opcode::Mov || written.size() != 1)) return std::nullopt;
  Instruction recipe = writer;
  if (loads) recipe.type = Type::B32;
  recipe.offset += 4 * static_cast<std::int32_t>(std::ranges::find(written, value) - written.begin());
  recipe.results = {Operand::of(value, loads ? Width::Word : writer.results[0].width)};
  recipe.origin = 0;
  return recipe;
}

struct SpillState {
  int writes = 0;
  double writing_frequency = 0;
  double storing_frequency = 0;
  std::optional<Instruction> recipe;
  ValueId slot = kNoValue;
  std::optional<std::uint32_t> entry;  // in Function::spills

  bool stores_at_writes() const { return entry && !recipe && writing_frequency <= storing_frequency; }
};

class Spiller {
 public:
  Spiller(Function& function, const Stage& stage)
      : function_(function),
        stage_(stage),
        tracked_(in_bank(function, stage.bank)),
        loops_(function),
        liveness_(compute_liveness(function, tracked_)),
        rules_{0, ValueMap<bool>(function), ValueMap<bool>(function)},
        states_(function) {}

  void run() {
    const int peak = peak_of(compute_pressure(function_, liveness_, tracked_));
    bool calls = false;
    for_each_instruction(function_,
                         [&](const Instruction& instruction) { calls |= instruction.opcode == Opcode::Call; });
    if (!calls && !stage_.mechanisms.linear_scan &&
        peak + kTupleSlack + static_cast<int>(stage_.mechanisms.habits.spill_margin) <= tightest_)
      return;
    find_writes();
    // The vendor's allocator leaves a margin of registers unused: half of it at first, and all once it spills to
    // memory.
    const int margin = stage_.bank == Bank::Vector ? static_cast<int>(stage_.mechanisms.habits.spill_margin) : 0;
    const bool is_far_over = peak - recomputable_ > stage_.limit;
    BlockMap<std::vector<Transfer>> transfers = evict(is_far_over ? margin : margin / 2);
    if (std::ranges::all_of(transfers, &std::vector<Transfer>::empty)) return;
    if (margin != 0 && !is_far_over && uses_slots(transfers)) transfers = evict(margin);
    for (const BlockId block : transfers.ids()) {
      for (const Transfer& transfer : transfers[block]) note(transfer, block);
    }
    for (const BlockId block : transfers.ids()) rewrite(block, transfers[block]);
    remove_unread();
    split_webs(function_, stage_.bank);
    if (stage_.mechanisms.early_reloads && stage_.bank == Bank::Vector) hoist_reloads();
  }

 private:
  void find_writes() {
    for (const BlockId block : function_.blocks.ids()) {
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        for_each_written(instruction, [&](ValueId value) {
          if (!tracked_(value)) return;
          SpillState& state = states_[value];
          state.writing_frequency += weight(block);
          state.recipe = ++state.writes == 1 && stage_.mechanisms.rematerialization
                             ? rematerialization_of(instruction, value)
                             : std::nullopt;
          rules_.recomputable[value] = state.recipe.has_value();
          recomputable_ += state.recipe ? 1 : 0;
        });
      }
    }
  }

  double weight(BlockId block) const { return stage_.mechanisms.loop_weights ? loops_.frequency(block) : 1; }

  bool uses_slots(const BlockMap<std::vector<Transfer>>& transfers) const {
    return std::ranges::any_of(transfers, [&](const std::vector<Transfer>& block) {
      return std::ranges::any_of(block, [&](const Transfer& transfer) { return !rules_.recomputable[transfer.value]; });
    });
  }

  // Values that are spilled everywhere may still leave too little room for reloads, so evictions are chosen in any
  // case.
  BlockMap<std::vector<Transfer>> evict(int margin) {
    rules_.margin = margin == 0 ? 0 : std::min(margin, tightest_ - least_registers(function_, stage_.bank).count);
    if (stage_.mechanisms.linear_scan) {
      rules_.spilled_everywhere = linear_scan_spills(function_, stage_);
    } else if (!stage_.mechanisms.splitting) {
      rules_.spilled_everywhere = cheapest_spills(function_, stage_, tightest_ - rules_.margin, rules_.recomputable);
      rules_.margin = 0;
    }
    return choose_evictions(function_, stage_, loops_, liveness_, rules_);
  }

  void note(const Transfer& transfer, BlockId block) {
    SpillState& state = states_[transfer.value];
    if (!transfer.is_reload) state.storing_frequency += weight(block);
    if (state.entry) return;
    state.entry = function_.spills.size();
    const bool to_vector = stage_.bank == Bank::Predicate || stage_.bank == Bank::Accumulator;
    function_.spills.push_back({value_of(function_, transfer.value), state.recipe ? SpillRoute::Recomputed
                                                                     : to_vector  ? SpillRoute::Vector
                                                                                  : SpillRoute::Scratch});
    if (state.recipe) return;
    state.slot = clone_value(function_, transfer.value);
    Value& slot = value_of(function_, state.slot);
    slot.width = Width::Word;
    slot.is_spill_slot = !to_vector;
    if (to_vector) slot.bank = Bank::Vector;
  }

  void emit(ValueId value, bool is_reload, BlockId block, SourceLocation location) {
    const SpillState& state = states_[value];
    const Operand own = operand_of(function_, value);
    const Operand slot = Operand::of(state.slot, Width::Word);
    Instruction instruction = state.recipe ? *state.recipe : make_copy(is_reload ? own : slot, is_reload ? slot : own);
    instruction.location = location;
    instruction.spills = {*state.entry};
    int& depth = function_.spills[*state.entry].loop_depth;
    depth = std::max(depth, loops_.depth(block));
    function_.blocks[block].instructions.push_back(std::move(instruction));
  }

  void rewrite(BlockId block, const std::vector<Transfer>& transfers) {
    auto transfer = transfers.begin();
    std::uint32_t position = 0;
    for (Instruction& instruction : std::exchange(function_.blocks[block].instructions, {})) {
      const SourceLocation location = instruction.location;
      for (; transfer != transfers.end() && transfer->position == position; ++transfer) {
        const SpillState& state = states_[transfer->value];
        if (transfer->is_reload || (!state.recipe && !state.stores_at_writes()))
          emit(transfer->value, transfer->is_reload, block, location);
      }
      const std::vector<ValueId> written = values_of(instruction.results);
      function_.blocks[block].instructions.push_back(std::move(instruction));
      for (const ValueId value : written) {
        if (states_[value].stores_at_writes()) emit(value, false, block, location);
      }
      ++position;
    }
  }

  // Removes stores that no reload reads, and first computations of what is always recomputed.
  void remove_unread() {
    ValueMap<bool> is_optional(function_);
    for (const ValueId value : value_ids(function_)) {
      const SpillState& state = std::as_const(states_)[value];
      if (state.entry) is_optional[state.recipe ? value : state.slot] = true;
    }
    const Lifetimes lifetimes = compute_lifetimes(function_, [&](ValueId value) { return is_optional[value]; });
    for (const BlockId block : function_.blocks.ids()) {
      std::vector<Instruction>& instructions = function_.blocks[block].instructions;
      Point after = lifetimes.block_start[block];
      for (Instruction& instruction : std::exchange(instructions, {})) {
        after += 2;
        bool is_needed = instruction.results.empty() || !instruction.results[0].is_value();
        for_each_written(instruction, [&](ValueId value) {
          is_needed |= !is_optional[value] || covers(lifetimes.of[value], after);
        });
        if (is_needed) instructions.push_back(std::move(instruction));
      }
    }
  }

  void hoist_reloads() {
    BlockMap<std::vector<int>> pressure = compute_pressure(function_, compute_liveness(function_, tracked_), tracked_);
    for (const BlockId block : function_.blocks.ids()) {
      std::vector<Instruction>& code = function_.blocks[block].instructions;
      std::vector<int>& live = pressure[block];
      int limit = stage_.limit_at(block);
      for (std::size_t from = 0; from < code.size(); ++from) {
        limit = stage_.limit_after(code[from], limit);
        if (code[from].spills.empty() || !is_spill_slot(function_, code[from].sources[0])) continue;
        for (std::size_t at = from; at > 0 && from - at < kReloadLead &&
                                    may_pass(code[at], code[at - 1], std::max(live[at - 1], live[at]), limit);
             --at) {
          std::swap(code[at], code[at - 1]);
          live[at + 1] = std::exchange(live[at], live[at - 1] + 1) + 1;
        }
      }
    }
  }

  bool may_pass(const Instruction& reload, const Instruction& earlier, int live, int limit) const {
    if (has_fixed_results(earlier) || sets_budget(earlier)) return false;
    bool conflicts = false;
    const auto check = [&](ValueId value) {
      conflicts |= value == reload.results[0].value() || value == reload.sources[0].value();
    };
    for_each_read(earlier, check);
    for_each_written(earlier, check);
    // Reloads keep their order, so that adjacent ones can still be joined into a wide access.
    conflicts |= !earlier.spills.empty() && is_spill_slot(function_, earlier.sources[0]);
    const std::size_t words = values_of(earlier.results).size();
    return !conflicts && live + 1 + (words > 1 ? std::ssize(values_of(earlier.sources)) : 0) <= limit;
  }

  Function& function_;
  const Stage& stage_;
  ValueFilter tracked_;
  const Loops loops_;
  Liveness liveness_;
  EvictionRules rules_;
  ValueMap<SpillState> states_;
  int recomputable_ = 0;  // an upper bound on the values that need no slot
  int tightest_ = stage_.tightest_limit(function_);
};

}  // namespace

void spill(Function& function, const Stage& stage) { Spiller(function, stage).run(); }

}  // namespace gpusim::isa
