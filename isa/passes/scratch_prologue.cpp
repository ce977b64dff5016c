#include "isa/ir/values.hpp"
#include "isa/passes/finish.hpp"

namespace gpusim::isa {

// Scratch accesses name no register for their base, so these only take the time; the summary counts the registers.
void set_up_scratch(Function& kernel, const Traits& traits) {
  if (kernel.resources.stack_bytes == 0 || traits.scratch_scalars == 0) return;
  std::vector<Instruction>& entry = kernel.blocks[0].instructions;
  entry.insert(entry.begin(), traits.scratch_scalars, make_copy(Operand::physical(Bank::Scalar, 0), Operand::immediate(0), kernel.location));
  kernel.resources.count(Bank::Scalar) = std::max(kernel.resources.count(Bank::Scalar), 1U);
}

}  // namespace gpusim::isa
