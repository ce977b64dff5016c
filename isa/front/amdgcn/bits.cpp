#include "isa/front/amdgcn/bits.hpp"

#include "isa/front/amdgcn/bit_steps.hpp"
#include "isa/front/amdgcn/vector_alu.hpp"

namespace gpusim::isa::amdgcn {
namespace {

template <Opcode Kind, int Sources = 2>
Operand bitwise(VectorAlu& alu) {
  return alu.in.apply(Kind, alu.sources(Sources));
}

Operand equal_bits(VectorAlu& alu) { return alu.in.apply(Opcode::Not, {bitwise<Opcode::Xor>(alu)}); }

// The amount comes first.
template <Opcode Kind>
Operand reversed_shift(VectorAlu& alu) {
  const Type type = alu.in.type;
  const Operand amount = alu.in.shift_amount(alu.source(bits_of(type) == 16 ? type : Type::U32), type);
  return alu.in.apply(Kind, {alu.source(), amount});
}

// (a first b) second c.
template <Opcode First, Opcode Second>
Operand two_operations(VectorAlu& alu) {
  Translation& in = alu.in;
  const auto source_for = [&](Opcode opcode) {
    return opcode == Opcode::ShiftLeft ? in.shift_amount(alu.source(Type::U32), in.type) : alu.source();
  };
  const Operand a = alu.source(), first = in.apply(First, {a, source_for(First)});
  return in.apply(Second, {first, source_for(Second)});
}

Operand extract_field(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand value = alu.source(), position = in.shift_amount(alu.source(), in.type);
  return in.apply(Opcode::BitExtract, {value, position, in.shift_amount(alu.source(), in.type)});
}

Operand choose_bits(VectorAlu& alu) {
  constexpr std::uint32_t kFirstChooses = 0xCA;
  Operands sources = alu.sources(3);
  sources.push_back(word(kFirstChooses));
  return alu.in.u32(Opcode::Logic3, sources);
}

Operand make_field_mask(VectorAlu& alu) {
  const Operand count = alu.source();
  return field_mask(alu.in, count, alu.source());
}

// The first source is the high word.
template <Opcode Kind, std::uint32_t Scale = 1>
Operand of_two_words(VectorAlu& alu) {
  const Operand high_word = alu.source(), low_word = alu.source(), control = alu.source();
  return alu.in.u32(Kind,
                    {low_word, high_word, Scale == 1 ? control : alu.in.u32(Opcode::Mul, {control, word(Scale)})});
}

Operand add_count(VectorAlu& alu, Operand bits) {
  return alu.in.u32(Opcode::Add, {alu.in.u32(Opcode::PopCount, {bits}), alu.source()});
}

Operand count_set_bits(VectorAlu& alu) { return add_count(alu, alu.source()); }

// The bits of one half of a mask that belong to lower lanes.
template <std::uint32_t FirstLane>
Operand count_lower_lanes(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand lower = in.compute({.opcode = Opcode::Sub, .type = Type::U32, .flags = Flag::Saturate},
                                   {in.special(Special::WaveLane), word(FirstLane)});
  return add_count(alu, in.u32(Opcode::BitExtract, {alu.source(), word(0), lower}));
}

Operand find_from_top(VectorAlu& alu) { return first_bit_from_top(alu.in, alu.in.source_type, alu.source()); }
Operand find_from_bottom(VectorAlu& alu) { return first_bit_from_bottom(alu.in, alu.in.source_type, alu.source()); }

Operand pack_two_halves(VectorAlu& alu) {
  const Operand first = alu.source();
  return alu.in.join_halves(first, alu.source());
}

}  // namespace

Rules bit_rules() {
  return {{"v_and", lanewise<bitwise<Opcode::And>>},
          {"v_or", lanewise<bitwise<Opcode::Or>>},
          {"v_xor", lanewise<bitwise<Opcode::Xor>>},
          {"v_xnor", lanewise<equal_bits>},
          {"v_not", lanewise<bitwise<Opcode::Not, 1>>},
          {"v_bfrev", lanewise<bitwise<Opcode::BitReverse, 1>>},
          {"v_lshlrev", lanewise<reversed_shift<Opcode::ShiftLeft>>},
          {"v_lshrrev", lanewise<reversed_shift<Opcode::ShiftRight>>},
          {"v_ashrrev", lanewise<reversed_shift<Opcode::ShiftRight>>},
          {"v_pk_lshlrev", packed<reversed_shift<Opcode::ShiftLeft>>},
          {"v_pk_lshrrev", packed<reversed_shift<Opcode::ShiftRight>>},
          {"v_pk_ashrrev", packed<reversed_shift<Opcode::ShiftRight>>},
          {"v_lshl_add", lanewise<two_operations<Opcode::ShiftLeft, Opcode::Add>>},
          {"v_lshl_or", lanewise<two_operations<Opcode::ShiftLeft, Opcode::Or>>},
          {"v_add_lshl", lanewise<two_operations<Opcode::Add, Opcode::ShiftLeft>>},
          {"v_and_or", lanewise<two_operations<Opcode::And, Opcode::Or>>},
          {"v_or3", lanewise<two_operations<Opcode::Or, Opcode::Or>>},
          {"v_xor3", lanewise<two_operations<Opcode::Xor, Opcode::Xor>>},
          {"v_xad", lanewise<two_operations<Opcode::Xor, Opcode::Add>>},
          {"v_bfe", lanewise<extract_field>},
          {"v_bfi", lanewise<choose_bits>},
          {"v_bfm", lanewise<make_field_mask>},
          {"v_alignbit", lanewise<of_two_words<Opcode::FunnelRight>>},
          {"v_alignbyte", lanewise<of_two_words<Opcode::FunnelRight, 8>>},
          {"v_perm", lanewise<of_two_words<Opcode::SelectBytes>>},
          {"v_bcnt", lanewise<count_set_bits>},
          {"v_mbcnt_lo", lanewise<count_lower_lanes<0>>},
          {"v_mbcnt_hi", lanewise<count_lower_lanes<kWarpLanes>>},
          {"v_ffbh", lanewise<find_from_top>},
          {"v_clz", lanewise<find_from_top>},
          {"v_cls", lanewise<find_from_top>},
          {"v_ffbl", lanewise<find_from_bottom>},
          {"v_ctz", lanewise<find_from_bottom>},
          {"v_pack", lanewise<pack_two_halves>}};
}

}  // namespace gpusim::isa::amdgcn
