#include "isa/target/traits.hpp"

#include "isa/target/costs.hpp"

namespace gpusim::isa {

WaitCounter wait_counter(const Instruction& instruction, const Traits& traits) {
  // Copies have groups of their own to wait for.
  if (instruction.opcode == Opcode::CopyAsync) return WaitCounter::None;
  switch (cost_class(instruction)) {
    case CostClass::Shuffle:
    case CostClass::Shared:
    case CostClass::ScalarLoad: return WaitCounter::Shared;
    case CostClass::Global:
    case CostClass::Constant:
    case CostClass::Texture:
      return instruction.results.empty() && !traits.stores_count_as_memory ? WaitCounter::None : WaitCounter::Memory;
    default: return WaitCounter::None;
  }
}

}  // namespace gpusim::isa
