#include "isa/opt/dead_code.hpp"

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
  return is_atomic(opcode) || is_one_of(opcode, {Opcode::MbarrierArrive, Opcode::Texture, Opcode::Shuffle});
}

// One backward sweep finds nearly all needed values. Those that only a loop's phi reads were passed over by then, and
// are revisited. `suspects` gets the blocks in which something may be dead.
ValueMap<bool> find_needed(const Function& function, BlockMap<bool>& suspects) {
  ValueMap<bool> needed(function);
  ValueMap<const Instruction*> passed_over(function);
  std::vector<const Instruction*> pending;
  const auto need = [&](ValueId value) {
    if (!std::exchange(needed[value], true) && passed_over[value] != nullptr) pending.push_back(passed_over[value]);
  };
  for (const BlockId block : Prefetched(function.blocks).reversed()) {
    const std::vector<Instruction>& code = function.blocks[block].instructions;
    for (auto instruction = code.rbegin(); instruction != code.rend(); ++instruction) {
      bool is_needed = !is_removable(*instruction);
      for_each_written(*instruction, [&](ValueId value) { is_needed |= needed[value]; });
      if (!is_needed || has_optional_results(instruction->opcode)) suspects[block] = true;
      if (!is_needed) {
        for_each_written(*instruction, [&](ValueId value) { passed_over[value] = &*instruction; });
        continue;
      }
      for_each_read(*instruction, need);
      while (!pending.empty()) {
        const Instruction& reader = *pending.back();
        pending.pop_back();
        for_each_read(reader, need);
      }
    }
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
  for (const BlockId block : Prefetched(function.blocks)) {
    if (!suspects[block]) continue;
    edit_code(function.blocks[block].instructions, [&](Instruction& instruction, std::vector<Instruction>&) {
      if (is_dead(instruction) && is_removable(instruction)) return false;
      // An atomic or an arrival that gives nothing back does not make the wave wait.
      if ((is_atomic(instruction.opcode) || instruction.opcode == Opcode::MbarrierArrive) && is_dead(instruction))
        instruction.results = instruction.kept = {};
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
