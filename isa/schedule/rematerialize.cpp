// The spiller recomputes values that need no operand. This pass recomputes short expressions of thread indices,
// parameters and values that stay live anyway, which is what most addresses are.
#include "isa/schedule/rematerialize.hpp"

#include <algorithm>
#include <map>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/opt/dead_code.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

// In instructions; a longer expression costs more than a reload.
constexpr int kLongestExpression = 4;
constexpr int kTooLong = kLongestExpression + 1;

bool is_worth_recomputing(const Instruction& instruction) {
  if (!is_repeatable(instruction) || instruction.opcode == Opcode::Load || has_fact(instruction.opcode, Fact::Sequence))
    return false;
  return instruction.opcode == Opcode::Mov || (!is_float(instruction.type) && !is_float(instruction.source_type));
}

class Rematerializer {
 public:
  Rematerializer(Function& function, const Liveness& liveness, const ExcessIn& excess_in)
      : function_(function),
        excess_in_(excess_in),
        loops_(function),
        tracked_(in_bank(function, Bank::Vector)),
        liveness_(liveness),
        definitions_(function),
        is_candidate_(function),
        is_chosen_(function),
        is_leaf_(function) {}

  bool run() {
    find_candidates();
    find_readers();
    for (const BlockId block : function_.blocks.ids()) relieve(block);
    if (!recipes_.empty()) rewrite();
    return !recipes_.empty();
  }

 private:
  void find_candidates() {
    for_each_sighting(liveness_.occurrences, [&](const Sighting& seen) {
      const Instruction& writer = instruction_of(function_, seen);
      for (const Occurrence result : seen.written) {
        definitions_[result.value] = {&writer, seen.block};
        is_candidate_[result.value] = seen.outline.opcode != Opcode::Phi;
      }
    });
    for (const auto& [from, value] : liveness_.occurrences.phi_sources()) is_candidate_[value] = false;
  }

  void find_readers() {
    std::vector<std::pair<ValueId, BlockId>> reads;
    FixedValueMap<BlockId> last_reader(function_, kNoBlock);
    for (const BlockId block : function_.blocks.ids()) {
      for (const Occurrence read : liveness_.occurrences.in(block)) {
        if (read.is_write() || !is_candidate_[read.value] || block == definitions_[read.value].block) continue;
        if (std::exchange(last_reader[read.value], block) != block) reads.emplace_back(read.value, block);
      }
    }
    readers_ = {function_.values.size(), reads};
    // Only a value that leaves its block is worth a look at its instruction.
    for (const ValueId value : value_ids(function_)) {
      is_candidate_[value] =
          last_reader[value] != kNoBlock && tracked_(value) && is_worth_recomputing(*definitions_[value].instruction);
    }
  }

  // The number of instructions that recompute the value in that block; 0 for an operand that is live there anyway.
  int length(ValueId value, BlockId block, int depth) const {
    const Definition& definition = definitions_[value];
    // A scalar is not read past the end of its loop, which lanes may leave in different iterations.
    if (value_of(function_, value).bank == Bank::Scalar)
      return loops_.exits(definition.block, block) == 0 ? 0 : kTooLong;
    if (depth > 0 && !is_chosen_[value] && tracked_(value) && liveness_.in[block].contains(value)) return 0;
    if (depth == kLongestExpression || !tracked_(value) || !is_worth_recomputing(*definition.instruction) ||
        !writes_only_vectors(*definition.instruction))
      return kTooLong;
    int total = 1;
    for_each_read(*definition.instruction, [&](ValueId source) { total += length(source, block, depth + 1); });
    return total;
  }

  bool writes_only_vectors(const Instruction& instruction) const {
    return std::ranges::all_of(instruction.results, [&](const Operand& result) { return tracked_(result.value()); });
  }

  // The instructions that recomputing the value would execute, or nothing if some reader cannot recompute it.
  std::optional<double> cost_of(ValueId value) const {
    double cost = 0;
    for (const BlockId block : readers_[value]) {
      const int instructions = length(value, block, 0);
      if (instructions > kLongestExpression) return std::nullopt;
      cost += instructions * loops_.frequency(block);
    }
    return cost;
  }

  bool is_open(ValueId value) const { return is_candidate_[value] && !is_chosen_[value] && !is_leaf_[value]; }

  void relieve(BlockId block) {
    // Finding the excess takes a schedule of the block, so a cheap test goes first.
    const auto may_help = [&](ValueId value) {
      return is_open(value) && length(value, readers_[value].front(), 0) <= kLongestExpression;
    };
    if (std::ranges::none_of(liveness_.out[block], may_help)) return;
    int excess = excess_in_(block);
    if (excess <= 0) return;
    std::vector<std::pair<double, ValueId>> ranked;
    for (const ValueId value : liveness_.out[block]) {
      excess -= is_chosen_[value] ? 1 : 0;
      const std::optional<double> cost = is_open(value) ? cost_of(value) : std::nullopt;
      if (cost) ranked.emplace_back(*cost, value);
    }
    std::ranges::sort(ranked);
    for (const auto& [cost, value] : ranked) {
      if (excess <= 0) break;
      if (is_leaf_[value] || !cost_of(value)) continue;
      for (const BlockId reader : readers_[value]) note_recipe(value, reader, 0);
      is_chosen_[value] = true;
      --excess;
    }
  }

  void note_recipe(ValueId value, BlockId block, int depth) {
    if (depth > 0 && length(value, block, depth) == 0) {
      is_leaf_[value] = true;
      return;
    }
    const Instruction& writer = *definitions_[value].instruction;
    if (recipes_.emplace(std::pair(block, value), writer).second)
      for_each_read(writer, [&](ValueId source) { note_recipe(source, block, depth + 1); });
  }

  void rewrite() {
    for (auto recipe = recipes_.begin(); recipe != recipes_.end();) {
      const BlockId block = recipe->first.first;
      while (recipe != recipes_.end() && recipe->first.first == block) ++recipe;
      std::map<ValueId, ValueId> repeated;
      edit_code(function_.blocks[block].instructions, [&](Instruction& instruction, std::vector<Instruction>& ahead) {
        if (instruction.opcode != Opcode::Phi)
          rename_reads(instruction, [&](ValueId value) {
            return is_chosen_[value] ? repeat(value, block, repeated, ahead) : value;
          });
        return true;
      });
    }
    remove_dead_code(function_);
  }

  ValueId repeat(ValueId value, BlockId block, std::map<ValueId, ValueId>& repeated, std::vector<Instruction>& ahead) {
    const auto recipe = recipes_.find({block, value});
    if (recipe == recipes_.end()) return value;
    if (!repeated.contains(value)) {
      Instruction copy = recipe->second;
      rename_reads(copy, [&](ValueId source) { return repeat(source, block, repeated, ahead); });
      rename_writes(copy, [&](ValueId result) { return repeated[result] = clone_value(function_, result); });
      ahead.push_back(std::move(copy));
    }
    return repeated[value];
  }

  Function& function_;
  const ExcessIn& excess_in_;
  const Loops loops_;
  InBank tracked_;
  const Liveness& liveness_;
  FixedValueMap<Definition> definitions_;
  FixedValueMap<bool> is_candidate_;     // cheap, and read by no phi
  FlatLists<ValueId, BlockId> readers_;  // of a candidate, but for its own block
  ValueMap<bool> is_chosen_;
  FixedValueMap<bool> is_leaf_;  // an expression reads it, so it must stay live
  std::map<std::pair<BlockId, ValueId>, Instruction> recipes_;
};

}  // namespace

bool rematerialize(Function& function, const Liveness& liveness, const ExcessIn& excess_in) {
  return Rematerializer(function, liveness, excess_in).run();
}

}  // namespace gpusim::isa
