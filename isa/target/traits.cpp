#include "isa/target/traits.hpp"

namespace gpusim::isa {

WaitCounter wait_counter(const Instruction& instruction, const Traits& traits) {
  switch (instruction.opcode) {
    case Opcode::Shuffle:
    case Opcode::LoadMatrix: return WaitCounter::Shared;
    case Opcode::Texture: return WaitCounter::Memory;
    case Opcode::Load:
    case Opcode::Store:
    case Opcode::Atomic:
    case Opcode::Spill:
    case Opcode::Reload:
      if (instruction.space == Space::Shared) return WaitCounter::Shared;
      if (instruction.opcode == Opcode::Load && is_scalar(instruction)) return WaitCounter::Shared;
      return instruction.results.empty() && !traits.stores_count_as_memory ? WaitCounter::None : WaitCounter::Memory;
    default: return WaitCounter::None;
  }
}

}  // namespace gpusim::isa
