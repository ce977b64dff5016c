
#include "isa/alloc/coalesce.hpp"

#include <algorithm>

#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/value_sets.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

struct Copy {
  double frequency;
  ValueId to;
  ValueId from;
};

bool is_copy_within(const Instruction& instruction, const ValueFilter& tracked) {
  const auto is_tracked = [&](const Operand& operand) {
    return operand.is_value() && operand.high == kNoValue && tracked(operand.value());
  };
  return is_plain_move(instruction) && is_tracked(instruction.results[0]) && is_tracked(instruction.sources[0]);
}

void rename_to_sets(Function& function, ValueSets& sets) {
  for_each_instruction(function, [&](Instruction& instruction) {
    const auto representative = [&](ValueId value) { return sets.find(value); };
    rename_reads(instruction, representative);
    rename_writes(instruction, representative);
  });
}

void join_where_possible(Function& function, const ValueFilter& tracked, const std::vector<Copy>& copies) {
  if (copies.empty()) return;
  Lifetimes lifetimes = compute_lifetimes(function, tracked);
  ValueSets sets(function.values.size());
  for (const Copy& copy : copies) {
    const ValueId a = sets.find(copy.to);
    const ValueId b = sets.find(copy.from);
    if (a == b || overlap(lifetimes.of[a], lifetimes.of[b])) continue;
    const ValueId joined = sets.join(a, b);
    const ValueId other = joined == a ? b : a;
    if (lifetimes.of[joined].size() < lifetimes.of[other].size()) std::swap(lifetimes.of[joined], lifetimes.of[other]);
    absorb(lifetimes.of[joined], std::exchange(lifetimes.of[other], {}));
    if (value_of(function, joined).name.empty()) value_of(function, joined).name = value_of(function, other).name;
  }
  rename_to_sets(function, sets);
}

void coalesce_among(Function& function, const ValueFilter& tracked) {
  const Loops loops(function);
  std::vector<Copy> copies;
  for (const BlockId block : function.blocks.ids()) {
    for (const Instruction& copy : function.blocks[block].instructions) {
      if (is_copy_within(copy, tracked))
        copies.push_back({loops.frequency(block), copy.results[0].value(), copy.sources[0].value()});
    }
  }
  std::ranges::stable_sort(copies, std::greater{}, &Copy::frequency);

  join_where_possible(function, tracked, copies);
  for (Block& block : function.blocks) {
    std::erase_if(block.instructions, [&](const Instruction& copy) {
      return is_copy_within(copy, tracked) && copy.results[0].index == copy.sources[0].index;
    });
  }
}

}  // namespace

void coalesce(Function& function, Bank bank) { coalesce_among(function, in_bank(function, bank)); }

void coalesce_accumulators(Function& function) {
  const ValueMap<bool> accumulators = follow_accumulators(function, is_plain_move);
  coalesce_among(function,
                 [&](ValueId value) { return accumulators[value] && is_in_bank(function, value, Bank::Vector); });
}

void coalesce_running_sums(Function& function, Bank bank) {
  const ValueFilter tracked = in_bank(function, bank);
  const Loops loops(function);
  ValueMap<int> writes(function);
  for_each_instruction(
      function, [&](const Instruction& writer) { for_each_written(writer, [&](ValueId value) { ++writes[value]; }); });
  std::vector<Copy> steps;
  for (const BlockId block : function.blocks.ids()) {
    for (const Instruction& step : function.blocks[block].instructions) {
      if (loops.depth(block) == 0 || (step.opcode != Opcode::Mad && !is_matrix_product(step.opcode))) continue;
      const std::vector<ValueId> sums = values_of(step.results);
      const std::vector<ValueId> addends = values_of(std::span(step.sources).last(step.results.size()));
      for (std::size_t i = 0; i < addends.size() && addends.size() == sums.size(); ++i) {
        if (!tracked(sums[i]) || !tracked(addends[i]) || writes[addends[i]] < 2 || sums[i] == addends[i]) continue;
        steps.push_back({1, sums[i], addends[i]});
        ++writes[sums[i]];
      }
    }
  }
  join_where_possible(function, tracked, steps);
}

void split_webs(Function& function, Bank bank) {
  const ValueFilter tracked = in_bank(function, bank);
  const Liveness liveness = compute_liveness(function, tracked);
  BlockMap<std::vector<ValueId>> names_in(function.blocks.size());
  std::vector<std::pair<ValueId, ValueId>> flows;
  ValueMap<ValueId> current(function, kNoValue);
  for (const BlockId id : function.blocks.ids()) {
    Block& block = function.blocks[id];
    if (id == kEntryBlock) names_in[id] = liveness.in[id];
    for (std::size_t i = 0; i < names_in[id].size(); ++i) current[liveness.in[id][i]] = names_in[id][i];
    for (Instruction& instruction : block.instructions) {
      rename_reads(instruction, [&](ValueId value) { return tracked(value) ? current[value] : value; });
      rename_writes(instruction, [&](ValueId value) {
        if (!tracked(value)) return value;
        return instruction.kept.empty() ? current[value] = clone_value(function, value) : current[value];
      });
    }
    for (const BlockId successor : block.successors) {
      for (std::size_t i = 0; i < liveness.in[successor].size(); ++i) {
        const ValueId name = current[liveness.in[successor][i]];
        if (i == names_in[successor].size()) names_in[successor].push_back(name);
        if (names_in[successor][i] != name) flows.emplace_back(name, names_in[successor][i]);
      }
    }
  }
  ValueSets sets(function.values.size());
  for (const auto& [from, to] : flows) sets.join(from, to);
  rename_to_sets(function, sets);
}

}  // namespace gpusim::isa
