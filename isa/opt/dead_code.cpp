#include "isa/opt/dead_code.hpp"

#include <span>
#include <utility>
#include <vector>

#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

// Whether the instruction has no effect but its results.
bool is_removable(const Instruction& instruction) {
  const Effect effect = effect_of(instruction);
  // Lanes at another instruction may take the values of one whose own result is unused.
  if (instruction.flags.has(Flag::Volatile) || meets_lanes(instruction)) return false;
  return effect == Effect::Pure || effect == Effect::Reads || effect == Effect::CrossLane ||
         effect == Effect::CrossLaneReads || instruction.opcode == Opcode::Phi;
}

// Whether it may have results that nothing needs, even though it stays.
bool has_optional_results(Opcode opcode) {
  return is_atomic(opcode) || opcode == Opcode::MbarrierArrive || opcode == Opcode::Texture ||
         opcode == Opcode::Shuffle;
}

// An instruction whose result was not known to be needed when the sweep came to it.
struct PassedOver {
  const Instruction* instruction;
  BlockId block;
  bool is_needed = false;
};

// For each value: kNeeded, or else its writer's index among those passed over, or 0.
using Needs = FixedValueMap<std::uint32_t>;
constexpr std::uint32_t kNeeded = ~std::uint32_t{0};

bool has_needed_result(const Instruction& instruction, const Needs& needs) {
  for (const Operand& result : instruction.results) {
    if (!result.is_value()) continue;
    if (needs[result.value()] == kNeeded || (result.is_split_pair() && needs[result.high()] == kNeeded)) return true;
  }
  return false;
}

// One backward sweep finds nearly all needed values. Those that only a loop's phi reads were passed over by then, and
// are revisited. `suspects` gets the blocks in which something may be dead.
Needs find_needed(const Function& function, BlockMap<bool>& suspects) {
  Needs needs(function);
  std::vector<PassedOver> passed_over(1);
  InlineVector<std::uint32_t, 0> pending;
  const auto need = [&](ValueId value) __attribute__((always_inline)) {
    const std::uint32_t writer = std::exchange(needs[value], kNeeded);
    if (writer != 0 && writer != kNeeded) pending.push_back(writer);
  };
  for (const BlockId block : Prefetched(function.blocks).reversed()) {
    const std::vector<Instruction>& code = function.blocks[block].instructions;
    for (auto instruction = code.rbegin(); instruction != code.rend(); ++instruction) {
      if (has_optional_results(instruction->opcode)) suspects[block] = true;
      if (!has_needed_result(*instruction, needs) && is_removable(*instruction)) {
        const auto index = static_cast<std::uint32_t>(passed_over.size());
        for_each_written(*instruction, [&](ValueId value) { needs[value] = index; });
        passed_over.push_back({&*instruction, block});
        continue;
      }
      for_each_read(*instruction, need);
    }
    while (!pending.empty()) {
      PassedOver& writer = passed_over[pending.back()];
      pending.pop_back();
      writer.is_needed = true;
      for_each_read(*writer.instruction, need);
    }
  }
  for (const PassedOver& writer : std::span(passed_over).subspan(1)) {
    if (!writer.is_needed) suspects[writer.block] = true;
  }
  return needs;
}

}  // namespace

void remove_dead_code(Function& function) {
  BlockMap<bool> suspects(function.blocks.size());
  const Needs needs = find_needed(function, suspects);
  const auto is_dead = [&](const Instruction& instruction) { return !has_needed_result(instruction, needs); };
  for (const BlockId block : function.blocks.ids()) {
    if (!suspects[block]) continue;
    edit_code(function.blocks[block].instructions, [&](Instruction& instruction, std::vector<Instruction>&) {
      if (is_dead(instruction) && is_removable(instruction)) return false;
      // An atomic or an arrival that gives nothing back does not make the wave wait.
      if ((is_atomic(instruction.opcode) || instruction.opcode == Opcode::MbarrierArrive) && is_dead(instruction)) {
        instruction.results.clear();
        instruction.kept.clear();
      }
      if (instruction.opcode == Opcode::Texture || instruction.opcode == Opcode::Shuffle) {
        while (instruction.results.size() > 1 && instruction.kept.empty() &&
               needs[instruction.results.back().value()] != kNeeded)
          instruction.results.pop_back();
      }
      return true;
    });
  }
}

}  // namespace gpusim::isa
