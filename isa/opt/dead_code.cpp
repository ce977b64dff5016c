#include "isa/opt/dead_code.hpp"

#include <utility>
#include <vector>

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

// One backward sweep finds nearly all needed values. Those that only a loop's phi reads were passed over by then, and
// are revisited.
ValueMap<bool> find_needed(const Function& function) {
  ValueMap<bool> needed(function);
  ValueMap<const Instruction*> passed_over(function);
  std::vector<const Instruction*> pending;
  for (const BlockId block : function.blocks.ids().reversed()) {
    const std::vector<Instruction>& code = function.blocks[block].instructions;
    for (auto instruction = code.rbegin(); instruction != code.rend(); ++instruction) {
      bool is_needed = !is_removable(*instruction);
      for_each_written(*instruction, [&](ValueId value) { is_needed |= needed[value]; });
      if (is_needed) pending.push_back(&*instruction);
      if (!is_needed) for_each_written(*instruction, [&](ValueId value) { passed_over[value] = &*instruction; });
      while (!pending.empty()) {
        const Instruction& reader = *pending.back();
        pending.pop_back();
        for_each_read(reader, [&](ValueId value) {
          if (!std::exchange(needed[value], true) && passed_over[value] != nullptr)
            pending.push_back(passed_over[value]);
        });
      }
    }
  }
  return needed;
}

}  // namespace

void remove_dead_code(Function& function) {
  const ValueMap<bool> needed = find_needed(function);
  const auto is_dead = [&](const Instruction& instruction) {
    bool used = false;
    for_each_written(instruction, [&](ValueId value) { used |= needed[value]; });
    return !used;
  };
  for (Block& block : function.blocks) {
    std::erase_if(block.instructions,
                  [&](const Instruction& instruction) { return is_removable(instruction) && is_dead(instruction); });
    for (Instruction& instruction : block.instructions) {
      // An atomic or an arrival that gives nothing back does not make the wave wait.
      if ((is_atomic(instruction.opcode) || instruction.opcode == Opcode::MbarrierArrive) && is_dead(instruction))
        instruction.results = instruction.kept = {};
      if (instruction.opcode == Opcode::Texture || instruction.opcode == Opcode::Shuffle) {
        while (instruction.results.size() > 1 && instruction.kept.empty() &&
               !needed[instruction.results.back().value()])
          instruction.results.pop_back();
      }
    }
  }
}

}  // namespace gpusim::isa
