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

// One backward sweep finds nearly all needed values. Those that only a loop's phi reads were passed over by then, and
// are revisited. `suspects` gets the blocks in which something may be dead.
ValueMap<bool> find_needed(const Function& function, BlockMap<bool>& suspects) {
  ValueMap<bool> needed(function);
  std::vector<PassedOver> passed_over(1);
  ValueMap<std::uint32_t> writer_of(function);  // in passed_over, or 0
  std::vector<std::uint32_t> pending;
  const auto need = [&](ValueId value) {
    if (!std::exchange(needed[value], true) && writer_of[value] != 0) pending.push_back(writer_of[value]);
  };
  for (const BlockId block : Prefetched(function.blocks).reversed()) {
    const std::vector<Instruction>& code = function.blocks[block].instructions;
    for (auto instruction = code.rbegin(); instruction != code.rend(); ++instruction) {
      bool is_needed = false;
      for_each_written(*instruction, [&](ValueId value) { is_needed |= needed[value]; });
      if (has_optional_results(instruction->opcode)) suspects[block] = true;
      if (!is_needed && is_removable(*instruction)) {
        const auto index = static_cast<std::uint32_t>(passed_over.size());
        for_each_written(*instruction, [&](ValueId value) { writer_of[value] = index; });
        passed_over.push_back({&*instruction, block});
        continue;
      }
      for_each_read(*instruction, need);
      while (!pending.empty()) {
        PassedOver& writer = passed_over[pending.back()];
        pending.pop_back();
        writer.is_needed = true;
        for_each_read(*writer.instruction, need);
      }
    }
  }
  for (const PassedOver& writer : std::span(passed_over).subspan(1)) {
    if (!writer.is_needed) suspects[writer.block] = true;
  }
  return needed;
}

}  // namespace

void remove_dead_code(Function& function) {
  BlockMap<bool> suspects(function.blocks.size());
  const ValueMap<bool> needed = find_needed(function, suspects);
  const auto is_dead = [&](const Instruction& instruction) {
    bool used = false;
    for_each_written(instruction, [&](ValueId value) { used |= needed[value]; });
    return !used;
  };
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
               !needed[instruction.results.back().value()])
          instruction.results.pop_back();
      }
      return true;
    });
  }
}

}  // namespace gpusim::isa
