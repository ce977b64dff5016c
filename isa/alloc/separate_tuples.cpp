#include "isa/alloc/separate_tuples.hpp"

#include <unordered_map>

#include "isa/alloc/bundles.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

struct Copies {
  std::vector<Instruction> before;
  std::vector<Instruction> after;
};

class Separator {
 public:
  Separator(Function& function, const Stage& stage, BankAnalyses& analyses)
      : function_(function), stage_(stage), analyses_(analyses), tracked_(in_bank(function, stage.bank)) {}

  void run() {
    for_each_sighting(analyses_.occurrences(), [&](const Sighting& seen) {
      if (!seen.outline.has_lone_operands) separate_within(instruction_of(function_, seen));
    });
    insert_copies();
    const std::vector<TupleSite> sites = find_tuples(function_, stage_, analyses_);
    if (sites.empty()) return;
    ValueMap<Lifetime>& lifetimes = analyses_.lifetimes();
    Bundles bundles(function_, stage_, lifetimes);
    for (const TupleSite& site : sites) {
      if (!site.tuple.is_fixed) separate_across(site, bundles, lifetimes);
    }
    insert_copies();
  }

 private:
  ValueId copy_of(Instruction& instruction, ValueId value, bool is_written) {
    const ValueId copy = clone_value(function_, value);
    const Operand own = operand_of(function_, value);
    const Operand fresh = operand_of(function_, copy);
    Copies& copies = copies_[&instruction];
    if (is_written) copies.after.push_back(make_copy(own, fresh, instruction.location));
    if (!is_written) copies.before.push_back(make_copy(fresh, own, instruction.location));
    return copy;
  }

  // A value can stand at only one place in the tuples of one instruction, and a call consumes its arguments.
  void separate_within(Instruction& instruction) {
    const auto always = [&](bool is_written) {
      return
          [&, is_written](ValueId value) { return tracked_(value) ? copy_of(instruction, value, is_written) : value; };
    };
    if (has_fixed_results(instruction)) rename_writes(instruction, always(true));
    if (has_fixed_sources(instruction)) return rename_reads(instruction, always(false));
    ValueList seen;
    SmallVector<ValueList, 2> tuples;
    if (!instruction.kept.empty()) {
      for_each_tuple(instruction.results, [&](std::span<Operand> tuple) { tuples.push_back(values_of(tuple)); });
      seen = values_of(instruction.results);
    }
    for_each_tuple(instruction.sources, [&](std::span<Operand> tuple) {
      if ((tuple.size() == 1 && !tuple[0].is_split_pair()) || std::ranges::count(tuples, values_of(tuple)) != 0) return;
      for (Operand& operand : tuple) {
        rename_values(operand, [&](ValueId value) {
          return !tracked_(value) || std::ranges::count(seen, value) == 0 ? seen.emplace_back(value)
                                                                          : copy_of(instruction, value, false);
        });
      }
      tuples.push_back(values_of(tuple));
    });
  }

  void separate_across(const TupleSite& site, Bundles& bundles, ValueMap<Lifetime>& lifetimes) {
    const ValueList& values = site.tuple.values;
    const auto size = static_cast<int>(values.size());
    int anchor = 0;
    while (anchor < size && !bundles.anchor(values[anchor], anchor, size)) ++anchor;
    std::vector<bool> stays(size);
    for (int i = 0; i < size && anchor < size; ++i) stays[i] = bundles.tie(values[anchor], values[i], i - anchor);
    if (!site.instruction->kept.empty() || std::ranges::count(stays, false) == 0) return;
    // The values that could be tied stay in place only if copies of the others can be tied beside them.
    for (int i = 0; i < size && anchor < size; ++i) {
      if (stays[i]) continue;
      const ValueId stand_in = clone_value(function_, values[i]);
      lifetimes[stand_in] = {{site.point, site.point + 1}};
      if (!bundles.tie(values[anchor], stand_in, i - anchor)) anchor = size;
    }
    std::unordered_map<ValueId, ValueId> names;
    for (int i = 0; i < size; ++i)
      names[values[i]] = stays[i] && anchor < size ? values[i] : copy_of(*site.instruction, values[i], site.is_written);
    const auto operands = site.is_written ? std::span(site.instruction->results) : std::span(site.instruction->sources);
    for_each_tuple(operands, [&](std::span<Operand> tuple) {
      if (values_of(tuple) != values) return;
      for (Operand& operand : tuple) rename_values(operand, [&](ValueId value) { return names[value]; });
    });
  }

  void insert_copies() {
    if (copies_.empty()) return;
    analyses_.forget();
    for (const BlockId block : Prefetched(function_.blocks)) {
      // What goes behind an instruction goes ahead of the next, and no terminator has results.
      std::vector<Instruction> due;
      edit_code(function_.blocks[block].instructions,
                [&](const Instruction& instruction, std::vector<Instruction>& ahead) {
                  std::ranges::move(std::exchange(due, {}), std::back_inserter(ahead));
                  if (auto copies = copies_.extract(&instruction)) {
                    std::ranges::move(copies.mapped().before, std::back_inserter(ahead));
                    due = std::move(copies.mapped().after);
                  }
                  return true;
                });
    }
  }

  Function& function_;
  const Stage& stage_;
  BankAnalyses& analyses_;
  InBank tracked_;
  std::unordered_map<const Instruction*, Copies> copies_;
};

}  // namespace

void separate_tuples(Function& function, const Stage& stage, BankAnalyses& analyses) {
  if (stage.has_tuples()) Separator(function, stage, analyses).run();
}

}  // namespace gpusim::isa
