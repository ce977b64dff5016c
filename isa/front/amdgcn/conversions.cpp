#include "isa/front/amdgcn/conversions.hpp"

#include <bit>

#include "isa/front/amdgcn/vector_alu.hpp"

namespace gpusim::isa::amdgcn {
namespace {

Operand single(float value) { return word(std::bit_cast<std::uint32_t>(value)); }

// NaN gives 0, and what is out of range the nearest integer that is not.
Operand to_integer(Translation& in, Type to, Type from, Operand value, Rounding rounding) {
  const Operand integer = in.convert(to, from, value, rounding);
  return from == Type::F64 ? in.select(in.compare(Mode::Ordered, from, value, value), integer, word(0)) : integer;
}

Operand plain_conversion(VectorAlu& alu) {
  Translation& in = alu.in;
  if (const auto byte = in.take_one<std::uint32_t>({{"ubyte0", 0}, {"ubyte1", 8}, {"ubyte2", 16}, {"ubyte3", 24}}))
    return in.convert(in.type, Type::U32, in.u32(Opcode::BitExtract, {alu.source(Type::U32), word(*byte), word(8)}));
  const Operand value = alu.source(bits_of(in.source_type) == 8 ? Type::B32 : in.source_type);
  if (is_float(in.type) || !is_float(in.source_type)) return in.convert(in.type, in.source_type, value);
  return to_integer(in, in.type, in.source_type, value, Rounding::Zero);
}

template <bool AddsHalf>
Operand convert_down(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand value = AddsHalf ? in.compute({.opcode = Opcode::Add, .type = Type::F32, .rounding = Rounding::Down},
                                              {alu.source(), single(0.5F)})
                                 : alu.source();
  return to_integer(in, in.type, in.source_type, value, Rounding::Down);
}

// A signed nibble, in sixteenths.
Operand convert_offset(VectorAlu& alu) {
  Translation& in = alu.in;
  in.take_suffix("i4");
  const Operand nibble = in.compute({Opcode::BitExtract, Type::I32}, {alu.source(Type::I32), word(0), word(4)});
  return in.apply(Opcode::Mul, {in.convert(Type::F32, Type::I32, nibble), single(1.0F / 16)});
}

Operand saturated(Translation& in, Type to, Type from, Operand value) {
  return in.compute(
      {.opcode = Opcode::Convert, .type = to, .source_type = from, .rounding = Rounding::Zero, .flags = Flag::Saturate},
      {value});
}

// From -1 or 0 up to 1, as the whole range of the type.
Operand normalised(VectorAlu& alu) {
  Translation& in = alu.in;
  const bool has_sign = is_signed(in.type);
  const Operand value =
      in.source_type == Type::F32 ? alu.source() : in.convert(Type::F32, in.source_type, alu.source());
  const Operand scaled = in.compute({Opcode::Mul, Type::F32}, {value, single(has_sign ? INT16_MAX : UINT16_MAX)});
  const Operand integer = to_integer(in, in.type, Type::F32, scaled, Rounding::Nearest);
  return has_sign ? in.apply(Opcode::Max, {integer, word(-INT16_MAX)}) : integer;
}

Operand toward_zero(VectorAlu& alu) {
  return alu.in.convert(alu.in.type, alu.in.source_type, alu.source(), Rounding::Zero);
}
Operand within_range(VectorAlu& alu) { return saturated(alu.in, alu.in.type, alu.in.source_type, alu.source()); }

template <LaneRule Each>
Operand two_into_halves(VectorAlu& alu) {
  alu.result_type = Type::B32;
  const Operand first = Each(alu);
  return alu.in.join_halves(first, Each(alu));
}

// These formats have no infinity, so one gives NaN even where an overflow is clamped.
Operand byte_float(VectorAlu& alu) {
  Translation& in = alu.in;
  Operand value = alu.source_bits(Type::F32);
  if (in.mode.clamps_overflow()) {
    const float most = in.type == Type::E4M3Z ? 240 : 57344;
    const Operand within = in.compute({Opcode::Max, Type::F32},
                                      {in.compute({Opcode::Min, Type::F32}, {value, single(most)}), single(-most)});
    value = in.select(in.compute({.opcode = Opcode::Classify, .type = Type::F32, .mode = Mode::Finite}, {value}),
                      within, value);
  }
  return in.convert(in.type, Type::F32, value);
}

Operand two_into_bytes(VectorAlu& alu) {
  Translation& in = alu.in;
  alu.result_type = Type::B16;
  alu.keeps_other_half = true;
  const Operand first = byte_float(alu);
  return in.u32(Opcode::Permute, {first, byte_float(alu), word(0x40)});
}

Operand two_from_bytes(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand bytes = alu.source(Type::B32);
  alu.result_type = Type::B64;
  return in.pack(in.convert(Type::F32, in.source_type, bytes),
                 in.convert(Type::F32, in.source_type, in.u32(Opcode::ShiftRight, {bytes, word(8)})));
}

// The second source says which byte of the third it replaces.
Operand one_into_byte(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand byte = to_integer(in, Type::U8, Type::F32, alu.source(), Rounding::Nearest);
  const Operand position = in.shift_amount(in.u32(Opcode::Mul, {alu.source(Type::U32), word(8)}), Type::U32);
  return in.u32(Opcode::BitInsert, {byte, alu.source(Type::U32), position, word(8)});
}

Operand packing_conversion(VectorAlu& alu) {
  if (alu.in.type == Type::U8) return one_into_byte(alu);
  if (bits_of(alu.in.type) == 8) return two_into_bytes(alu);
  return bits_of(alu.in.source_type) == 8 ? two_from_bytes(alu) : two_into_halves<within_range>(alu);
}

Operand saturate_to_bytes(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand pair = alu.source(Type::B32);
  alu.result_type = Type::B16;
  return in.u32(Opcode::Permute,
                {saturated(in, Type::U8, Type::I16, pair),
                 saturated(in, Type::U8, Type::I16, in.u32(Opcode::ShiftRight, {pair, word(16)})), word(0x40)});
}

}  // namespace

Rules conversion_rules() {
  return {{"v_cvt", lanewise<plain_conversion>},
          {"v_cvt_flr", lanewise<convert_down<false>>},
          {"v_cvt_floor", lanewise<convert_down<false>>},
          {"v_cvt_rpi", lanewise<convert_down<true>>},
          {"v_cvt_nearest", lanewise<convert_down<true>>},
          {"v_cvt_off", lanewise<convert_offset>},
          {"v_cvt_norm", lanewise<normalised>},
          {"v_cvt_pk", lanewise<packing_conversion>},
          {"v_cvt_pkrtz", lanewise<two_into_halves<toward_zero>>},
          {"v_cvt_pk_rtz", lanewise<two_into_halves<toward_zero>>},
          {"v_cvt_pknorm", lanewise<two_into_halves<normalised>>},
          {"v_cvt_pk_norm", lanewise<two_into_halves<normalised>>},
          {"v_sat_pk", lanewise<saturate_to_bytes>}};
}

}  // namespace gpusim::isa::amdgcn
