#include "isa/machine/finish.hpp"

#include "isa/ir/values.hpp"

namespace gpusim::isa {

// The simulator's scratch accesses name no base register, so nothing reads these moves. They model the registers and
// the time that the real prologue costs.
void set_up_scratch(Function& kernel, const Traits& traits) {
  std::vector<Instruction>& entry = kernel.blocks[kEntryBlock].instructions;
  for (std::uint32_t i = 0; kernel.resources.stack_bytes != 0 && i < traits.scratch_scalars; ++i) {
    entry.insert(entry.begin() + i, make_copy(Operand::physical(Bank::Scalar, kernel.resources.count(Bank::Scalar)++),
                                              Operand::of(Special::Frame), kernel.location));
  }
}

void drop_compiler_notes(Function& function) {
  function.values.clear();
  std::erase_if(function.blocks[kEntryBlock].instructions,
                [](const Instruction& first) { return first.opcode == Opcode::Arguments; });
  // An instruction that was added after a bank's assignment takes that bank's count from the instruction before it.
  decltype(Instruction::live) live;
  for_each_instruction(function, [&](Instruction& instruction) {
    instruction.kept.clear();
    for (int bank = 0; bank < kBankCount; ++bank)
      live[bank] = instruction.live[bank] = instruction.live[bank].value_or(live[bank].value_or(0));
  });
}

}  // namespace gpusim::isa
