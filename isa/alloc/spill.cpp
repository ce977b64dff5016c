// Turns evictions into code: stores where they run least often, and reloads or recomputations.
#include "isa/alloc/spill.hpp"

#include "isa/alloc/coalesce.hpp"
#include "isa/alloc/early_reloads.hpp"
#include "isa/alloc/evictions.hpp"
#include "isa/alloc/holds.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/whole_spills.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

// The gaps that tuples can add to an instruction's demand.
constexpr int kTupleSlack = 8;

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
};

class Spiller {
 public:
  Spiller(Function& function, const Stage& stage)
      : function_(function),
        stage_(stage),
        tracked_(in_bank(function, stage.bank)),
        loops_(function),
        liveness_(compute_liveness(function, tracked_)),
        rules_{ValueMap<bool>(function), ValueMap<bool>(function), ValueMap<ValueId>(function, kNoValue),
               find_pinned(function, stage.pins)},
        states_(function) {}

  void run() {
    const int peak = peak_of(stage_.pressure(function_, liveness_));
    bool calls = false;
    for_each_instruction(function_,
                         [&](const Instruction& instruction) { calls |= instruction.opcode == Opcode::Call; });
    if (!calls && !stage_.mechanisms.linear_scan && peak + kTupleSlack <= tightest_) return;
    find_writes();
    const BlockMap<std::vector<Transfer>> transfers = evict();
    if (std::ranges::all_of(transfers, &std::vector<Transfer>::empty)) return;
    for (const BlockId block : transfers.ids()) {
      for (const Transfer& transfer : transfers[block]) note(transfer, block);
    }
    for (const BlockId block : transfers.ids()) rewrite(block, transfers[block]);
    remove_unread();
    split_webs(function_, stage_.bank);
    if (stage_.mechanisms.early_reloads && stage_.bank == Bank::Vector) hoist_reloads(function_, stage_);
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
        });
      }
    }
  }

  double weight(BlockId block) const { return stage_.mechanisms.loop_weights ? loops_.frequency(block) : 1; }

  // Values that are spilled everywhere may still leave too little room for reloads, so evictions are chosen in any
  // case.
  BlockMap<std::vector<Transfer>> evict() {
    if (stage_.mechanisms.linear_scan) {
      rules_.spilled_everywhere = linear_scan_spills(function_, stage_, rules_.pinned);
    } else if (!stage_.mechanisms.splitting) {
      rules_.spilled_everywhere = cheapest_spills(function_, stage_, rules_.recomputable, rules_.pinned);
      find_partners();
    }
    return choose_evictions(function_, stage_, loops_, liveness_, rules_);
  }

  void find_partners() {
    for_each_instruction(function_, [&](const Instruction& writer) {
      for (const Operand& pair : writer.results) {
        if (!pair.is_value() || pair.high == kNoValue || !rules_.spilled_everywhere[pair.value()] ||
            !rules_.spilled_everywhere[pair.high])
          continue;
        rules_.partners[pair.value()] = pair.high;
        rules_.partners[pair.high] = pair.value();
      }
    });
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

  bool stores_at_writes(ValueId value) const {
    const SpillState& state = states_[value];
    return state.entry && !state.recipe && !rules_.pinned[value] &&
           (rules_.spilled_everywhere[value] || state.writing_frequency <= state.storing_frequency);
  }

  void rewrite(BlockId block, const std::vector<Transfer>& transfers) {
    auto transfer = transfers.begin();
    std::uint32_t position = 0;
    for (Instruction& instruction : std::exchange(function_.blocks[block].instructions, {})) {
      const SourceLocation location = instruction.location;
      for (; transfer != transfers.end() && transfer->position == position; ++transfer) {
        const SpillState& state = states_[transfer->value];
        if (transfer->is_reload || (!state.recipe && !stores_at_writes(transfer->value)))
          emit(transfer->value, transfer->is_reload, block, location);
      }
      const std::vector<ValueId> written = values_of(instruction.results);
      function_.blocks[block].instructions.push_back(std::move(instruction));
      for (const ValueId value : written) {
        if (stores_at_writes(value)) emit(value, false, block, location);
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

  Function& function_;
  const Stage& stage_;
  ValueFilter tracked_;
  const Loops loops_;
  Liveness liveness_;
  EvictionRules rules_;
  ValueMap<SpillState> states_;
  int tightest_ = stage_.tightest_limit(function_);
};

}  // namespace

void spill(Function& function, const Stage& stage) { Spiller(function, stage).run(); }

}  // namespace gpusim::isa
