#include "isa/machine/waits.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

constexpr std::array kCounters{WaitCounter::Memory, WaitCounter::Shared};

// The registers that one counter's loads have yet to fill, each with the number of accesses issued since.
class Pending {
 public:
  using Register = std::pair<Bank, std::uint32_t>;

  void issue(const Instruction& access) {
    ++issued_;
    for (const Operand& result : access.results) {
      for (int word = 0; word < result.words(); ++word) filled_by_[{result.bank, result.index + word}] = issued_;
    }
  }

  // The most accesses that may still be pending when the operand is touched, if it matters.
  void limit_for(const Operand& operand, std::optional<std::int64_t>& allowed) const {
    for (int word = 0; operand.is_register() && word < operand.words(); ++word) {
      const auto found = filled_by_.find({operand.bank, operand.index + word});
      if (found != filled_by_.end())
        allowed = std::min(allowed.value_or(issued_ - found->second), issued_ - found->second);
    }
  }

  void wait(std::int64_t allowed) {
    std::erase_if(filled_by_, [&](const auto& entry) { return issued_ - entry.second >= allowed; });
  }

  bool merge(const Pending& other) {
    bool changed = false;
    for (const auto& [name, access] : other.filled_by_) {
      const std::int64_t here = issued_ - (other.issued_ - access);
      const auto [entry, is_new] = filled_by_.emplace(name, here);
      changed |= is_new || here > entry->second;
      entry->second = std::max(entry->second, here);
    }
    return changed;
  }

  bool is_empty() const { return filled_by_.empty(); }

 private:
  std::map<Register, std::int64_t> filled_by_;
  std::int64_t issued_ = 0;
};

using State = std::array<Pending, kCounters.size()>;

// Moves the state past the instruction, and gives the waits that must come first.
std::vector<Instruction> step(State& state, const Instruction& instruction, const Traits& traits) {
  std::vector<Instruction> waits;
  const WaitCounter raised = wait_counter(instruction, traits);
  for (std::size_t counter = 0; counter < kCounters.size(); ++counter) {
    Pending& pending = state[counter];
    std::optional<std::int64_t> allowed;
    for_each_input(instruction, [&](const Operand& operand) { pending.limit_for(operand, allowed); });
    for (const Operand& result : instruction.results) pending.limit_for(result, allowed);
    if ((instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Return) && !pending.is_empty())
      allowed = 0;
    if (allowed) {
      const bool is_memory = kCounters[counter] == WaitCounter::Memory;
      const std::int64_t count =
          std::min<std::int64_t>(*allowed, is_memory ? traits.memory_counter_limit : traits.shared_counter_limit);
      waits.push_back(make_instruction({is_memory ? Opcode::WaitMemory : Opcode::WaitShared}, {},
                                       {Operand::immediate(count)}, instruction.location));
      pending.wait(count);
    }
    if (raised == kCounters[counter]) pending.issue(instruction);
  }
  return waits;
}

}  // namespace

void insert_waits(Function& function, const Traits& traits) {
  BlockMap<State> at_entry(function.blocks.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BlockId id : Prefetched(function.blocks)) {
      State state = at_entry[id];
      for (const Instruction& instruction : function.blocks[id].instructions) step(state, instruction, traits);
      for (const BlockId successor : function.blocks[id].successors) {
        for (std::size_t counter = 0; counter < state.size(); ++counter)
          changed |= at_entry[successor][counter].merge(state[counter]) && successor <= id;
      }
    }
  }
  for (const BlockId id : Prefetched(function.blocks)) {
    edit_code(function.blocks[id].instructions, [&](const Instruction& instruction, std::vector<Instruction>& ahead) {
      std::ranges::move(step(at_entry[id], instruction, traits), std::back_inserter(ahead));
      return true;
    });
  }
}

}  // namespace gpusim::isa
