// Finds the form of an instruction, if it has one.
#pragma once

#include "sim/exec/x86/bit_forms.hpp"
#include "sim/exec/x86/convert_forms.hpp"
#include "sim/exec/x86/integer_forms.hpp"

namespace gpusim::sim {
namespace {

Handler with_immediate_at(const isa::Instruction& instruction, std::size_t index) {
  const bool is_immediate = index < instruction.sources.size() && instruction.sources[index].is_immediate();
  return is_immediate ? form_with_immediate(instruction, instruction.sources[index].bits) : nullptr;
}

Handler choose_form(const isa::Instruction& instruction) {
  using enum isa::Opcode;
  switch (instruction.opcode) {
    case Mov:
    case Select:
    case Pack: return move_form(instruction);
    case Convert: return convert_form(instruction);
    case ShiftLeft:
    case ShiftRight: return with_immediate_at(instruction, 1);
    case FunnelLeft:
    case FunnelRight:
    case Permute: return with_immediate_at(instruction, 2);
    case Logic3: return with_immediate_at(instruction, 3);
    default: return isa::is_integer(instruction.type) ? integer_form(instruction) : float_form(instruction);
  }
}

}  // namespace
}  // namespace gpusim::sim
