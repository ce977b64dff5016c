#include "isa/alloc/early_reloads.hpp"

#include <algorithm>
#include <utility>

#include "isa/alloc/demand.hpp"
#include "isa/ir/prefetch.hpp"

namespace gpusim::isa {
namespace {

using Code = std::vector<Instruction>;

// In instructions: about the latency of a reload that hits in L1.
constexpr int kReloadLead = 24;
// In instructions: how far behind a reload its reader is looked for.
constexpr int kReaderSearch = 16;

bool is_reload(const Function& function, const Instruction& instruction) {
  return !instruction.spills.empty() && is_spill_slot(function, instruction.sources[0]);
}

// The reloads from this one on that fill one tuple. They move together, so that they can be joined into a wide access.
int reloads_of_tuple(const Function& function, Bank bank, const Code& code, int first) {
  int reader = first;
  while (!code[reader].spills.empty() && reader - first < kReaderSearch) ++reader;
  int words = 1;
  for (const Tuple& tuple : demand_of(function, code[reader], bank).read) {
    const auto fills = [&](const Instruction& reload) {
      return is_reload(function, reload) && std::ranges::count(tuple.values, reload.results[0].value()) != 0;
    };
    if (!fills(code[first])) continue;
    while (first + words < reader && fills(code[first + words])) ++words;
  }
  return words;
}

// Reloads keep their order, so that adjacent ones stay so.
bool must_follow(const Function& function, const Instruction& reload, const Instruction& earlier) {
  bool conflicts = has_fixed_results(earlier) || sets_budget(earlier) || is_reload(function, earlier);
  const auto check = [&](ValueId value) {
    conflicts |= value == reload.results[0].value() || value == reload.sources[0].value();
  };
  for_each_read(earlier, check);
  for_each_written(earlier, check);
  return conflicts;
}

int words_in_values(std::span<const Operand> operands) {
  int words = 0;
  for (const Operand& operand : operands) for_each_value(operand, [&](ValueId) { ++words; });
  return words;
}

// As std::rotate, which would move each instruction three times.
void move_up(Code& code, int from, int to) {
  Instruction moved = std::move(code[from]);
  std::move_backward(code.begin() + to, code.begin() + from, code.begin() + from + 1);
  code[to] = std::move(moved);
}

// A wide result and temporaries cannot use the gaps that dying sources leave.
int room_for_gaps(const Stage& stage, const Instruction& instruction) {
  const bool needs_run = words_in_values(instruction.results) > 1 || stage.temporaries_of(instruction) != 0;
  return needs_run ? words_in_values(instruction.sources) : 0;
}

}  // namespace

void hoist_reloads(Function& function, const Stage& stage, Pressure pressure) {
  for (const BlockId block : Prefetched(function.blocks)) {
    Code& code = function.blocks[block].instructions;
    const std::span<int> live = pressure[block];
    int limit = stage.limit_at(block);
    for (int from = 0; from < std::ssize(code); ++from) {
      limit = stage.limit_after(code[from], limit);
      if (!is_reload(function, code[from])) continue;
      const int words = reloads_of_tuple(function, stage.bank, code, from);
      const auto may_pass = [&](int at) {
        return std::max(live[at], live[at + 1]) + words + room_for_gaps(stage, code[at]) <= limit &&
               std::none_of(code.begin() + from, code.begin() + from + words,
                            [&](const Instruction& reload) { return must_follow(function, reload, code[at]); });
      };
      int to = from;
      while (to > 0 && from - to < kReloadLead && may_pass(to - 1)) --to;
      for (int word = 0; word < words && to != from; ++word) move_up(code, from + word, to + word);
      for (int at = from; at > to; --at) live[at + words] = live[at] + words;
      for (int word = 1; word <= words; ++word) live[to + word] = live[to] + word;
      from += words - 1;
    }
  }
}

}  // namespace gpusim::isa
