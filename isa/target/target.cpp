#include "isa/target/target.hpp"

namespace gpusim::isa {

std::uint64_t code_bytes(const Target& target, const Program& program) {
  std::uint64_t instructions = 0;
  for (const Function& function : program.functions) {
    for (const BlockId block : function.blocks.ids()) {
      for (const Instruction& instruction : function.blocks[block].instructions) {
        instructions += target.cost(instruction).instructions;
      }
      if (is_fall_through(function, block)) instructions -= target.cost(CostClass::Branch).instructions;
    }
  }
  return instructions * target.instruction_bytes;
}

}  // namespace gpusim::isa
