#include "isa/alloc/coalesce.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/value_sets.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

struct Copy {
  ValueId to;
  ValueId from;
  Point point = 0;  // where it reads
};

template <class Tracked>
bool is_copy_within(const Instruction& instruction, const Tracked& tracked) {
  const auto is_tracked = [&](const Operand& operand) {
    return operand.is_value() && !operand.is_split_pair() && tracked(operand.value());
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

// The values that are left when each set has become one.
struct Renumbering {
  std::vector<Value> values;
  std::vector<ValueId> numbers;  // by name

  ValueId operator()(ValueId name) const { return numbers[index_of(name)]; }
};

Renumbering number_sets(const Function& function, Merged merged) {
  std::vector<Value> values;
  values.reserve(merged.models.size() - static_cast<std::size_t>(std::ranges::count(merged.models, kNoValue)));
  std::vector<ValueId> numbers(merged.models.size(), kNoValue);
  for (std::size_t name = 0; name < numbers.size(); ++name) {
    if (merged.models[name] == kNoValue) continue;
    numbers[name] = static_cast<ValueId>(values.size());
    values.push_back(value_of(function, merged.models[name]));
  }
  for (std::uint32_t name = 0; name < numbers.size(); ++name)
    numbers[name] = numbers[index_of(merged.sets.find(ValueId{name}))];
  return {std::move(values), std::move(numbers)};
}

// Also drops the instructions at some points, which are sorted.
void renumber(Function& function, Renumbering& number, std::span<const Point> dropped) {
  Point point = 0;
  for (const BlockId block : Prefetched(function.blocks)) {
    std::vector<Instruction>& code = function.blocks[block].instructions;
    const std::size_t before = code.size();
    edit_code(code, [&](Instruction& instruction, const std::vector<Instruction>&) {
      const bool stays = dropped.empty() || dropped.front() != point;
      point += 2;
      if (!stays) {
        dropped = dropped.subspan(1);
        return false;
      }
      rename_reads(instruction, number);
      rename_writes(instruction, number);
      return true;
    });
    if (before > 2 * code.size()) code.shrink_to_fit();
  }
  function.values = std::move(number.values);
}

// Takes the live ranges of the values that it merges.
template <class Tracked>
Merged join_where_possible(Function& function, const Tracked& tracked, ValueMap<Lifetime>& lifetimes,
                           const std::vector<Copy>& copies) {
  Merged merged{ValueSets(function.values.size()), {}};
  merged.models.reserve(function.values.size());
  for (const ValueId value : value_ids(function))
    merged.models.push_back(lifetimes[value].empty() && tracked(value) ? kNoValue : value);
  // Only a set of several values has a growing live range, and one that is merged away passes its own on.
  constexpr std::uint32_t kAlone = ~std::uint32_t{0};
  FixedValueMap<std::uint32_t> range_of(function, kAlone);
  std::deque<GrowingLifetime> ranges;
  for (const Copy& copy : copies) {
    const ValueId a = merged.sets.find(copy.to);
    const ValueId b = merged.sets.find(copy.from);
    if (a == b) continue;
    const auto [base, added] = range_of[a] != kAlone ? std::pair(a, b) : std::pair(b, a);
    std::uint32_t& own = range_of[base];
    if (own == kAlone) {
      own = static_cast<std::uint32_t>(ranges.size());
      ranges.emplace_back(std::move(lifetimes[base]));
    }
    GrowingLifetime& range = ranges[own];
    if (const std::uint32_t other = range_of[added]; other == kAlone) {
      if (range.overlaps(lifetimes[added])) continue;
      range.absorb(lifetimes[added]);
    } else {
      if (range.overlaps(ranges[other])) continue;
      range.absorb(ranges[other]);
    }
    const ValueId joined = merged.sets.join(a, b);
    const ValueId other = joined == a ? b : a;
    range_of[joined] = own;
    merged.models[index_of(other)] = kNoValue;
    if (value_of(function, joined).name.empty()) value_of(function, joined).name = value_of(function, other).name;
  }
  return merged;
}

// The hottest first.
template <class Tracked>
std::vector<Copy> find_copies(const Function& function, const Loops& loops, const Occurrences& occurrences,
                              const Tracked& tracked) {
  // Sorting the blocks sorts their copies, of which they may have many.
  std::vector<BlockId> blocks;
  for (const BlockId block : function.blocks.ids()) {
    if (!occurrences.in(block).empty() && std::ranges::any_of(occurrences.outlines(block), &Outline::is_plain_move))
      blocks.push_back(block);
  }
  std::ranges::stable_sort(blocks, std::greater{}, [&](BlockId block) { return loops.frequency(block); });
  std::vector<Copy> copies;
  for (const BlockId block : blocks) {
    for_each_sighting(occurrences, block, [&](const Sighting& seen) {
      if (!seen.outline.is_plain_move || seen.read.empty() || seen.written.empty()) return;
      if (seen.outline.has_lone_operands || is_copy_within(instruction_of(function, seen), tracked))
        copies.push_back({seen.written[0].value, seen.read[0].value, seen.read[0].point});
    });
  }
  return copies;
}

// The sorted points of the copies whose ends have become one value.
std::vector<Point> idle_copies(const Occurrences& occurrences, const std::vector<Copy>& copies,
                               const Renumbering& number) {
  std::vector<bool> is_idle(occurrences.outlines().size());
  for (const Copy& copy : copies) is_idle[copy.point / 2] = number(copy.to) == number(copy.from);
  std::vector<Point> points;
  for (Point index = 0; index < is_idle.size(); ++index) {
    if (is_idle[index]) points.push_back(2 * index);
  }
  return points;
}

}  // namespace

void coalesce(Function& function, BankAnalyses& analyses) {
  const InBank tracked = in_bank(function, analyses.bank());
  const std::vector<Copy> copies = find_copies(function, analyses.loops(), analyses.occurrences(), tracked);
  if (copies.empty()) return;
  Renumbering number = number_sets(function, join_where_possible(function, tracked, analyses.lifetimes(), copies));
  const std::vector<Point> dropped = idle_copies(analyses.occurrences(), copies, number);
  renumber(function, number, dropped);
  analyses.renumber(number.numbers, dropped);
}

void coalesce_accumulators(Function& function) {
  const ValueMap<bool> accumulators = follow_accumulators(function, is_plain_move);
  const auto tracked = [&](ValueId value) { return accumulators[value] && is_in_bank(function, value, Bank::Vector); };
  Lifetimes lifetimes = compute_lifetimes(function, tracked);
  const std::vector<Copy> copies = find_copies(function, Loops(function), lifetimes.liveness.occurrences, tracked);
  if (copies.empty()) return;
  Renumbering number = number_sets(function, join_where_possible(function, tracked, lifetimes.of, copies));
  renumber(function, number, idle_copies(lifetimes.liveness.occurrences, copies, number));
}

void coalesce_running_sums(Function& function, BankAnalyses& analyses) {
  const InBank tracked = in_bank(function, analyses.bank());
  const Loops& loops = analyses.loops();
  if (loops.all().empty()) return;
  const Occurrences& occurrences = analyses.occurrences();
  // Only tracked values have any.
  FixedValueMap<int> writes(function);
  for (const Occurrence occurrence : occurrences.all()) writes[occurrence.value] += occurrence.is_write() ? 1 : 0;
  std::vector<Copy> steps;
  const auto note = [&](ValueId sum, ValueId addend) {
    if (writes[sum] == 0 || writes[addend] < 2 || sum == addend) return;
    steps.push_back({sum, addend});
    ++writes[sum];
  };
  for_each_sighting(occurrences, [&](const Sighting& seen) {
    if (loops.depth(seen.block) == 0) return;
    if (seen.outline.opcode != Opcode::Mad && !is_matrix_product(seen.outline.opcode)) return;
    // A Mad that reads three tracked values has its addend among them.
    if (seen.outline.opcode == Opcode::Mad && seen.outline.has_lone_operands && seen.read.size() == 3 &&
        seen.written.size() == 1)
      return note(seen.written[0].value, seen.read[2].value);
    const Instruction& step = instruction_of(function, seen);
    const ValueList sums = values_of(step.results);
    const ValueList addends = values_of(std::span(step.sources).last(step.results.size()));
    for (std::size_t i = 0; i < addends.size() && addends.size() == sums.size(); ++i) note(sums[i], addends[i]);
  });
  if (steps.empty()) return;
  Renumbering number = number_sets(function, join_where_possible(function, tracked, analyses.lifetimes(), steps));
  renumber(function, number, {});
  analyses.renumber(number.numbers, {});
}

void split_webs(Function& function, BankAnalyses& analyses) {
  const InBank tracked = in_bank(function, analyses.bank());
  const Liveness& liveness = analyses.liveness();
  std::vector<ValueId> models;
  for (const ValueId value : value_ids(function))
    models.push_back(tracked(value) && !liveness.in[kEntryBlock].contains(value) ? kNoValue : value);
  BlockMap<std::vector<ValueId>> names_in(function.blocks.size());
  names_in[kEntryBlock].assign(liveness.in[kEntryBlock].begin(), liveness.in[kEntryBlock].end());
  std::vector<std::pair<ValueId, ValueId>> flows;
  FixedValueMap<ValueId> current(function);
  for (const ValueId value : value_ids(function)) current[value] = value;
  const auto name_of = [&](ValueId value) { return current[value]; };
  std::vector<ValueId> named;  // parallel to the occurrences
  named.reserve(liveness.occurrences.all().size());
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    for (std::size_t i = 0; i < names_in[id].size(); ++i) current[liveness.in[id][i]] = names_in[id][i];
    for_each_sighting(liveness.occurrences, id, [&](const Sighting& seen) {
      for (const Occurrence source : seen.read) named.push_back(current[source.value]);
      const bool keeps = !seen.outline.has_lone_operands && !block.instructions[seen.position].kept.empty();
      for (const Occurrence result : seen.written) {
        if (!keeps) {
          current[result.value] = static_cast<ValueId>(models.size());
          models.push_back(result.value);
        }
        named.push_back(current[result.value]);
      }
    });
    for (const BlockId successor : block.successors) {
      if (follows_on(function, successor)) continue;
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
  Renumbering number = number_sets(function, std::move(merged));
  auto name = named.begin();
  const auto next_number = [&](ValueId value) { return number(tracked(value) ? *name++ : value); };
  for_each_instruction(function, [&](Instruction& instruction) {
    rename_reads(instruction, next_number);
    rename_writes(instruction, next_number);
  });
  function.values = std::move(number.values);
  analyses.forget();
}

}  // namespace gpusim::isa
