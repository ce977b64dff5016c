// The spiller recomputes values that need no operand. This pass recomputes short expressions of thread indices,
// parameters and values that stay live anyway, which is what most addresses are.
#include "isa/schedule/rematerialize.hpp"

#include <algorithm>
#include <map>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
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
  Rematerializer(Function& function, const BlockMap<int>& peaks, int limit)
      : function_(function),
        peaks_(peaks),
        limit_(limit),
        loops_(function),
        tracked_(in_bank(function, Bank::Vector)),
        liveness_(compute_liveness(function, tracked_)),
        definitions_(find_definitions(function)),
        is_candidate_(function),
        readers_(function),
        is_chosen_(function),
        is_leaf_(function) {}

  bool run() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        if (is_worth_recomputing(instruction))
          for_each_written(instruction, [&](ValueId value) { is_candidate_[value] = true; });
      }
    }
    for (const auto& [from, value] : liveness_.occurrences.phi_sources()) is_candidate_[value] = false;
    for (const BlockId block : function_.blocks.ids()) {
      for (const Occurrence read : liveness_.occurrences.in(block)) {
        if (read.is_write() || !is_candidate_[read.value] || block == definitions_[read.value].block) continue;
        std::vector<BlockId>& readers = readers_[read.value];
        if (readers.empty() || readers.back() != block) readers.push_back(block);
      }
    }
    for (const BlockId block : function_.blocks.ids()) relieve(block);
    if (!recipes_.empty()) rewrite();
    return !recipes_.empty();
  }

 private:
  // The number of instructions that recompute the value in that block; 0 for an operand that is live there anyway.
  int length(ValueId value, BlockId block, int depth) const {
    const Definition& definition = definitions_[value];
    // A scalar is not read past the end of its loop, which lanes may leave in different iterations.
    if (value_of(function_, value).bank == Bank::Scalar)
      return loops_.exits(definition.block, block) == 0 ? 0 : kTooLong;
    if (depth > 0 && !is_chosen_[value] && liveness_.in[block].contains(value)) return 0;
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

  void relieve(BlockId block) {
    if (peaks_[block] <= limit_) return;
    int excess = peaks_[block] - limit_;
    std::vector<std::pair<double, ValueId>> ranked;
    for (const ValueId value : liveness_.out[block]) {
      excess -= is_chosen_[value] ? 1 : 0;
      const bool is_candidate = is_candidate_[value] && !is_chosen_[value] && !is_leaf_[value];
      const std::optional<double> cost = is_candidate ? cost_of(value) : std::nullopt;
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
    for (const BlockId block : Prefetched(function_.blocks)) {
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
  const BlockMap<int>& peaks_;
  int limit_;
  const Loops loops_;
  InBank tracked_;
  Liveness liveness_;
  ValueMap<Definition> definitions_;
  ValueMap<bool> is_candidate_;             // cheap, and read by no phi
  ValueMap<std::vector<BlockId>> readers_;  // of a candidate, but for its own block
  ValueMap<bool> is_chosen_;
  ValueMap<bool> is_leaf_;  // an expression reads it, so it must stay live
  std::map<std::pair<BlockId, ValueId>, Instruction> recipes_;
};

}  // namespace

bool rematerialize(Function& function, const BlockMap<int>& peaks, int limit) {
  return Rematerializer(function, peaks, limit).run();
}

}  // namespace gpusim::isa
