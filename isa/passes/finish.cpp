#include "isa/passes/finish.hpp"

#include "isa/ir/values.hpp"

namespace gpusim::isa {

// Scratch accesses name no register for their base, so these only take the time; the summary counts the registers.
void set_up_scratch(Function& kernel, const Traits& traits) {
  if (kernel.resources.stack_bytes == 0 || traits.scratch_scalars == 0) return;
  std::vector<Instruction>& entry = kernel.blocks[0].instructions;
  entry.insert(entry.begin(), traits.scratch_scalars,
               make_copy(Operand::physical(Bank::Scalar, 0), Operand::immediate(0), kernel.location));
  kernel.resources.count(Bank::Scalar) = std::max(kernel.resources.count(Bank::Scalar), 1U);
}

void drop_compiler_notes(Function& function) {
  function.values.clear();
  std::erase_if(function.blocks[0].instructions,
                [](const Instruction& first) { return first.opcode == Opcode::Arguments; });
  // What a later stage added has the counts of the instruction before it.
  decltype(Instruction::live) live;
  for_each_instruction(function, [&](Instruction& instruction) {
    instruction.kept.clear();
    for (int bank = 0; bank < kBankCount; ++bank)
      live[bank] = instruction.live[bank] = instruction.live[bank].value_or(live[bank].value_or(0));
  });
}

}  // namespace gpusim::isa
