#include "isa/front/amdgcn/bit_steps.hpp"

namespace gpusim::isa::amdgcn {
namespace {

Operand leading_zeros_or_none(Translation& in, Type type, Operand value) {
  const Operand zeros = in.compute({Opcode::LeadingZeros, type}, {value});
  return in.select(in.compare(Mode::Eq, Type::U32, zeros, word(bits_of(type))), word(~0U), zeros);
}

}  // namespace

Operand first_bit_from_top(Translation& in, Type type, Operand value) {
  if (is_signed(type))
    value = in.compute({Opcode::Xor, type}, {value, in.compute({Opcode::ShiftRight, type}, {value, word(63)})});
  return leading_zeros_or_none(in, type, value);
}

Operand first_bit_from_bottom(Translation& in, Type type, Operand value) {
  return leading_zeros_or_none(in, type, in.compute({Opcode::BitReverse, type}, {value}));
}

Operand field_mask(Translation& in, Operand count, Operand position) {
  return in.apply(Opcode::BitInsert, {constant_of(in.type, ~0ULL), constant_of(in.type, 0),
                                      in.shift_amount(position, in.type), in.shift_amount(count, in.type)});
}

}  // namespace gpusim::isa::amdgcn
