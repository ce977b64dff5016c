
#include "isa/alloc/coalesce.hpp"

#include <algorithm>

#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/value_sets.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

struct Copy {
  double frequency;
  ValueId to;
  ValueId from;
};

template <class Tracked>
bool is_copy_within(const Instruction& instruction, const Tracked& tracked) {
  const auto is_tracked = [&](const Operand& operand) {
    return operand.is_value() && operand.high == kNoValue && tracked(operand.value());
  };
  return instruction.opcode == Opcode::Mov && is_tracked(instruction.results[0]) && is_plain_move(instruction) &&
         is_tracked(instruction.sources[0]);
}

// Names that stand for one value.
struct Merged {
  ValueSets sets;
  // By name: for one that represents a set in use, the value that it is like, and otherwise kNoValue.
  std::vector<ValueId> models;
};

void rename_to_sets(Function& function, Merged& merged) {
  std::vector<Value> values;
  std::vector<ValueId> numbers(merged.models.size(), kNoValue);
  for (std::size_t name = 0; name < numbers.size(); ++name) {
    if (merged.models[name] == kNoValue) continue;
    numbers[name] = static_cast<ValueId>(values.size());
    values.push_back(value_of(function, merged.models[name]));
  }
  function.values = std::move(values);
  for (std::uint32_t name = 0; name < numbers.size(); ++name)
    numbers[name] = numbers[index_of(merged.sets.find(ValueId{name}))];
  const auto number = [&](ValueId name) { return numbers[index_of(name)]; };
  for_each_instruction(function, [&](Instruction& instruction) {
    rename_reads(instruction, number);
    rename_writes(instruction, number);
  });
}

ValueMap<GrowingLifetime> growing_lifetimes(const Function& function, const ValueFilter& tracked) {
  ValueMap<Lifetime> own = compute_lifetimes(function, tracked).of;
  ValueMap<GrowingLifetime> lifetimes(function);
  for (const ValueId value : value_ids(function)) lifetimes[value] = GrowingLifetime(std::move(own[value]));
  return lifetimes;
}

Merged join_where_possible(Function& function, const ValueFilter& tracked, const std::vector<Copy>& copies) {
  ValueMap<GrowingLifetime> lifetimes = growing_lifetimes(function, tracked);
  Merged merged{ValueSets(function.values.size()), {}};
  for (const Copy& copy : copies) {
    const ValueId a = merged.sets.find(copy.to);
    const ValueId b = merged.sets.find(copy.from);
    if (a == b || lifetimes[a].overlaps(lifetimes[b])) continue;
    const ValueId joined = merged.sets.join(a, b);
    const ValueId other = joined == a ? b : a;
    lifetimes[joined].absorb(lifetimes[other]);
    if (value_of(function, joined).name.empty()) value_of(function, joined).name = value_of(function, other).name;
  }
  for (const ValueId value : value_ids(function))
    merged.models.push_back(lifetimes[value].empty() && tracked(value) ? kNoValue : value);
  return merged;
}

template <class Tracked>
void coalesce_among(Function& function, const Tracked& tracked) {
  const Loops loops(function);
  std::vector<Copy> copies;
  for (const BlockId block : Prefetched(function.blocks)) {
    for (const Instruction& copy : function.blocks[block].instructions) {
      if (is_copy_within(copy, tracked))
        copies.push_back({loops.frequency(block), copy.results[0].value(), copy.sources[0].value()});
    }
  }
  if (copies.empty()) return;
  std::ranges::stable_sort(copies, std::greater{}, &Copy::frequency);
  Merged merged = join_where_possible(function, tracked, copies);
  for (const BlockId id : Prefetched(function.blocks)) {
    std::vector<Instruction>& code = function.blocks[id].instructions;
    const std::size_t dropped = std::erase_if(code, [&](const Instruction& copy) {
      return is_copy_within(copy, tracked) &&
             merged.sets.find(copy.results[0].value()) == merged.sets.find(copy.sources[0].value());
    });
    if (dropped > code.size()) code.shrink_to_fit();
  }
  rename_to_sets(function, merged);
}

}  // namespace

void coalesce(Function& function, Bank bank) { coalesce_among(function, in_bank(function, bank)); }

void coalesce_accumulators(Function& function) {
  const ValueMap<bool> accumulators = follow_accumulators(function, is_plain_move);
  coalesce_among(function,
                 [&](ValueId value) { return accumulators[value] && is_in_bank(function, value, Bank::Vector); });
}

void coalesce_running_sums(Function& function, Bank bank) {
  const InBank tracked = in_bank(function, bank);
  const Loops loops(function);
  if (loops.all().empty()) return;
  ValueMap<int> writes(function);
  for_each_instruction(
      function, [&](const Instruction& writer) { for_each_written(writer, [&](ValueId value) { ++writes[value]; }); });
  std::vector<Copy> steps;
  for (const BlockId block : Prefetched(function.blocks)) {
    for (const Instruction& step : function.blocks[block].instructions) {
      if (loops.depth(block) == 0 || (step.opcode != Opcode::Mad && !is_matrix_product(step.opcode))) continue;
      const ValueList sums = values_of(step.results);
      const ValueList addends = values_of(std::span(step.sources).last(step.results.size()));
      for (std::size_t i = 0; i < addends.size() && addends.size() == sums.size(); ++i) {
        if (!tracked(sums[i]) || !tracked(addends[i]) || writes[addends[i]] < 2 || sums[i] == addends[i]) continue;
        steps.push_back({1, sums[i], addends[i]});
        ++writes[sums[i]];
      }
    }
  }
  if (steps.empty()) return;
  Merged merged = join_where_possible(function, tracked, steps);
  rename_to_sets(function, merged);
}

void split_webs(Function& function, Bank bank) {
  const InBank tracked = in_bank(function, bank);
  const Liveness liveness = compute_liveness(function, tracked);
  std::vector<ValueId> models;
  for (const ValueId value : value_ids(function))
    models.push_back(tracked(value) && !liveness.in[kEntryBlock].contains(value) ? kNoValue : value);
  BlockMap<std::vector<ValueId>> names_in(function.blocks.size());
  names_in[kEntryBlock].assign(liveness.in[kEntryBlock].begin(), liveness.in[kEntryBlock].end());
  std::vector<std::pair<ValueId, ValueId>> flows;
  ValueMap<ValueId> current(function);
  for (const ValueId value : value_ids(function)) current[value] = value;
  const auto name_of = [&](ValueId value) { return current[value]; };
  for (const BlockId id : Prefetched(function.blocks)) {
    Block& block = function.blocks[id];
    for (std::size_t i = 0; i < names_in[id].size(); ++i) current[liveness.in[id][i]] = names_in[id][i];
    for (Instruction& instruction : block.instructions) {
      rename_reads(instruction, name_of);
      rename_writes(instruction, [&](ValueId value) {
        if (!tracked(value) || !instruction.kept.empty()) return current[value];
        models.push_back(value);
        return current[value] = static_cast<ValueId>(models.size() - 1);
      });
    }
    for (const BlockId successor : block.successors) {
      const LiveSet& live = liveness.in[successor];
      std::vector<ValueId>& names = names_in[successor];
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] != current[live[i]]) flows.emplace_back(current[live[i]], names[i]);
      }
      if (!names.empty()) continue;
      names.resize(live.size());
      std::ranges::transform(live, names.begin(), name_of);
    }
  }
  Merged merged{ValueSets(models.size()), std::move(models)};
  for (const auto& [from, to] : flows) merged.sets.join(from, to);
  for (std::uint32_t name = 0; name < merged.models.size(); ++name) {
    if (merged.sets.find(ValueId{name}) != ValueId{name}) merged.models[name] = kNoValue;
  }
  rename_to_sets(function, merged);
}

}  // namespace gpusim::isa
