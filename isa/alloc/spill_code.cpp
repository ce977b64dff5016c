#include "isa/alloc/spill_code.hpp"

#include <deque>
#include <optional>
#include <utility>

#include "isa/alloc/coalesce.hpp"
#include "isa/alloc/early_reloads.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

// An instruction that recomputes `value`, one of the writer's results.
Instruction rematerialization_of(const Instruction& writer, ValueId value) {
  const ValueList written = values_of(writer.results);
  const bool loads = writer.opcode == Opcode::Load;
  Instruction recipe = writer;
  if (loads) recipe.type = Type::B32;
  recipe.offset += 4 * static_cast<std::int32_t>(std::ranges::find(written, value) - written.begin());
  recipe.results = {Operand::of(value, loads ? Width::Word : writer.results[0].width)};
  recipe.origin = 0;
  return recipe;
}

struct SpillState {
  double writing_frequency = 0;
  double storing_frequency = 0;
  const Instruction* recipe = nullptr;
  ValueId slot = kNoValue;
  std::optional<std::uint32_t> entry;  // in Function::spills
};

class SpillWriter {
 public:
  SpillWriter(Function& function, const Stage& stage, const Evictions& evictions, const Loops& loops)
      : function_(function),
        stage_(stage),
        loops_(loops),
        rules_(evictions.rules),
        transfers_(evictions.transfers),
        states_(function) {}

  // `occurrences` are those of the function as it is.
  void run(const Occurrences& occurrences) {
    for (const BlockId block : transfers_.ids()) {
      for (const Transfer& transfer : transfers_[block]) note(transfer, block);
    }
    find_writes(occurrences);
    for (const BlockId block : Prefetched(function_.blocks)) rewrite(block, transfers_[block]);
    remove_unread();
  }

 private:
  void find_writes(const Occurrences& occurrences) {
    for (const BlockId block : function_.blocks.ids()) {
      for (const Occurrence occurrence : occurrences.in(block)) {
        if (!occurrence.is_write() || !states_[occurrence.value].entry) continue;
        SpillState& state = states_[occurrence.value];
        state.writing_frequency += weight(block);
        if (!rules_.recomputable[occurrence.value]) continue;
        const Instruction& writer = function_.blocks[block].instructions[occurrences.position_of(occurrence, block)];
        state.recipe = &recipes_.emplace_back(rematerialization_of(writer, occurrence.value));
      }
    }
  }

  double weight(BlockId block) const { return stage_.mechanisms.loop_weights ? loops_.frequency(block) : 1; }

  void note(const Transfer& transfer, BlockId block) {
    SpillState& state = states_[transfer.value];
    if (!transfer.is_reload) state.storing_frequency += weight(block);
    if (state.entry) return;
    state.entry = function_.spills.size();
    const bool recomputes = rules_.recomputable[transfer.value];
    const bool to_vector = stage_.bank == Bank::Predicate || stage_.bank == Bank::Accumulator;
    function_.spills.push_back({value_of(function_, transfer.value), recomputes  ? SpillRoute::Recomputed
                                                                     : to_vector ? SpillRoute::Vector
                                                                                 : SpillRoute::Scratch});
    if (recomputes) return;
    state.slot = clone_value(function_, transfer.value);
    Value& slot = value_of(function_, state.slot);
    slot.width = Width::Word;
    slot.is_spill_slot = !to_vector;
    if (to_vector) slot.bank = Bank::Vector;
  }

  Instruction transfer_of(ValueId value, bool is_reload, BlockId block, SourceLocation location) {
    const SpillState& state = states_[value];
    const Operand own = operand_of(function_, value);
    const Operand slot = Operand::of(state.slot, Width::Word);
    Instruction instruction =
        state.recipe != nullptr ? *state.recipe : make_copy(is_reload ? own : slot, is_reload ? slot : own);
    instruction.location = location;
    instruction.spills = {*state.entry};
    int& depth = function_.spills[*state.entry].loop_depth;
    depth = std::max(depth, loops_.depth(block));
    return instruction;
  }

  bool stores_at_writes(ValueId value) const {
    const SpillState& state = states_[value];
    return state.entry && state.recipe == nullptr && !rules_.pinned[value] &&
           (rules_.spilled_everywhere[value] || state.writing_frequency <= state.storing_frequency);
  }

  void rewrite(BlockId block, const std::vector<Transfer>& transfers) {
    auto transfer = transfers.begin();
    std::uint32_t position = 0;
    // These are stored behind their instruction, and so ahead of the next.
    ValueList written;
    SourceLocation location;
    edit_code(
        function_.blocks[block].instructions, [&](const Instruction& instruction, std::vector<Instruction>& ahead) {
          for (const ValueId value : written) ahead.push_back(transfer_of(value, false, block, location));
          written.clear();
          location = instruction.location;
          for (; transfer != transfers.end() && transfer->position == position; ++transfer) {
            if (transfer->is_reload || (!rules_.recomputable[transfer->value] && !stores_at_writes(transfer->value)))
              ahead.push_back(transfer_of(transfer->value, transfer->is_reload, block, location));
          }
          for_each_written(instruction, [&](ValueId value) {
            if (stores_at_writes(value)) written.push_back(value);
          });
          ++position;
          return true;
        });
  }

  // Removes stores that no reload reads, and first computations of what is always recomputed.
  void remove_unread() {
    ValueMap<bool> is_optional(function_);
    for (const ValueId value : value_ids(function_)) {
      const SpillState& state = std::as_const(states_)[value];
      if (state.entry) is_optional[state.recipe != nullptr ? value : state.slot] = true;
    }
    const Lifetimes lifetimes = compute_lifetimes(function_, [&](ValueId value) { return is_optional[value]; });
    for (const BlockId block : function_.blocks.ids()) {
      const std::span<const Occurrence> occurrences = lifetimes.liveness.occurrences.in(block);
      const auto is_unread = [&](Occurrence one) {
        return one.is_write() && !covers(lifetimes.of[one.value], one.point + 1);
      };
      if (std::ranges::none_of(occurrences, is_unread)) continue;
      Point after = lifetimes.start_of(block);
      edit_code(function_.blocks[block].instructions, [&](const Instruction& instruction, std::vector<Instruction>&) {
        after += 2;
        bool is_needed = instruction.results.empty() || !instruction.results[0].is_value();
        for_each_written(instruction, [&](ValueId value) {
          is_needed |= !is_optional[value] || covers(lifetimes.of[value], after);
        });
        return is_needed;
      });
    }
  }

  Function& function_;
  const Stage& stage_;
  const Loops& loops_;
  const EvictionRules& rules_;
  const BlockMap<std::vector<Transfer>>& transfers_;
  ValueMap<SpillState> states_;
  std::deque<Instruction> recipes_;
};

}  // namespace

bool can_rematerialize(const Instruction& writer) {
  if (!writer.guard.is_none() || writer.sources.size() != 1) return false;
  if (writer.sources[0].is_value() || writer.sources[0].is_register() || reads_clock(writer)) return false;
  if (writer.opcode == Opcode::Load) return is_read_only(writer.space) && bits_of(writer.type) >= 32;
  return writer.opcode == Opcode::Mov && values_of(writer.results).size() == 1;
}

void insert_spill_code(Function& function, const Stage& stage, const Evictions& evictions,
                       const Occurrences& occurrences, BankAnalyses& analyses) {
  SpillWriter(function, stage, evictions, analyses.loops()).run(occurrences);
  analyses.forget();
  if (!stage.mechanisms.early_reloads || stage.bank != Bank::Vector) return split_webs(function, analyses);
  // Splitting webs changes no count of live values.
  Pressure pressure = stage.with_temporaries(analyses.pressure(), function, analyses.occurrences());
  split_webs(function, analyses);
  hoist_reloads(function, stage, std::move(pressure));
}

}  // namespace gpusim::isa
