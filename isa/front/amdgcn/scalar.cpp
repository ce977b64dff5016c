#include "isa/front/amdgcn/scalar.hpp"

#include <array>

#include "isa/front/amdgcn/bit_steps.hpp"

namespace gpusim::isa::amdgcn {
namespace {

using ScalarRule = Operand (*)(Translation&);

void set_scc_if_any(Translation& in, Operand value) {
  const Type type = value.width == Width::Pair ? Type::U64 : Type::U32;
  in.set_scc(in.compare(Mode::Ne, type, value, constant_of(type, 0)));
}

template <ScalarRule Rule>
void scalar(Translation& in) {
  const Term& to = in.next();
  in.write(to, Rule(in));
}

// SCC says whether the result is not zero.
template <ScalarRule Rule>
void tested(Translation& in) {
  const Term& to = in.next();
  const Operand value = Rule(in);
  set_scc_if_any(in, value);
  in.write(to, value);
}

Operand scalar_source(Translation& in) { return in.read_next(in.source_type); }

Operand short_constant(Translation& in) {
  const std::uint64_t bits = in.number();
  return word(is_signed(in.type) ? static_cast<std::int16_t>(bits) : static_cast<std::uint16_t>(bits));
}

template <Opcode Kind>
Operand of_one(Translation& in) {
  return in.apply(Kind, {scalar_source(in)});
}

template <Opcode Kind>
Operand of_two(Translation& in) {
  if (Kind == Opcode::Mul && in.take_suffix("hi")) return of_two<Opcode::MulHigh>(in);
  return in.apply(Kind, {scalar_source(in), scalar_source(in)});
}

// SCC is the carry, or for signed types the overflow.
Operand sum_with_flag(Translation& in, bool adds, Operand a, Operand b, Operand carry) {
  if (!is_signed(in.type)) {
    const auto [sum, carries] = in.compute_two({adds ? Opcode::AddCarry : Opcode::SubBorrow, in.type}, {a, b, carry});
    in.set_scc(carries);
    return sum;
  }
  const Opcode opcode = adds ? Opcode::Add : Opcode::Sub;
  const Operand sum = in.apply(opcode, {a, b});
  in.set_scc(in.compare(Mode::Ne, in.type, sum,
                        in.compute({.opcode = opcode, .type = in.type, .flags = Flag::Saturate}, {a, b})));
  return sum;
}

template <bool Adds, bool TakesCarry>
Operand scalar_sum(Translation& in) {
  const Operand a = scalar_source(in), b = scalar_source(in);
  return sum_with_flag(in, Adds, a, b, TakesCarry ? in.scc() : Operand::boolean(false));
}

template <bool Adds>
void update_by_constant(Translation& in) {
  const Term& to = in.next();
  const Operand a = in.read(to, in.type), b = short_constant(in);
  in.write(to, Adds ? sum_with_flag(in, true, a, b, {}) : in.apply(Opcode::Mul, {a, b}));
}

template <int Bits>
Operand scalar_shift_add(Translation& in) {
  if (!in.take_suffix("add")) in.refuse();
  const Operand a = scalar_source(in), b = scalar_source(in);
  const Operand whole = in.compute({Opcode::MadWide, Type::U32}, {a, word(1U << Bits), in.pack(b, word(0))});
  in.set_scc(in.compare(Mode::Ne, Type::U32, high(whole), word(0)));
  return low(whole);
}

template <Opcode Kind>
Operand scalar_extreme(Translation& in) {
  const Operand a = scalar_source(in), b = scalar_source(in);
  in.set_scc(in.compare(Kind == Opcode::Min ? Mode::Lt : Mode::Gt, in.type, a, b));
  return in.apply(Kind, {a, b});
}

Operand scalar_distance(Translation& in) { return in.apply(Opcode::Abs, {of_two<Opcode::Sub>(in)}); }

Operand scalar_select(Translation& in) {
  const Operand a = scalar_source(in), b = scalar_source(in);
  return in.select(in.scc(), a, b);
}

template <ScalarRule Value>
void move_if_scc(Translation& in) {
  const Term& to = in.next();
  const Operand value = Value(in);
  in.write(to, in.select(in.scc(), value, in.read(to, in.type)));
}

enum class Inverts : std::uint8_t { Nothing, First, Second, Result };

// With saveexec or wrexec, EXEC is the second source and takes the result.
template <Opcode Kind, Inverts Named = Inverts::Nothing>
void scalar_logic(Translation& in) {
  const Inverts inverts = in.take_one<Inverts>({{"not0", Inverts::First}, {"not1", Inverts::Second}}).value_or(Named);
  const auto unless_inverted = [&](Inverts which, Operand value) {
    return inverts == which ? in.apply(Opcode::Not, {value}) : value;
  };
  const bool saves = in.take_suffix("saveexec"), sets_exec = saves || in.take_suffix("wrexec");
  const Term& to = in.next();
  const Operand a = scalar_source(in), b = sets_exec ? in.exec(in.type) : scalar_source(in);
  const Operand value = unless_inverted(
      Inverts::Result, in.apply(Kind, {unless_inverted(Inverts::First, a), unless_inverted(Inverts::Second, b)}));
  set_scc_if_any(in, value);
  if (sets_exec) {
    in.set_exec(value);
    in.cost = CostClass::Mask;
    // It takes two turns [CLRX].
    in.counters.idle_turns = in.mode.is_rdna ? 0 : 1;
  }
  in.write(to, saves ? b : value);
}

template <Opcode Kind>
Operand scalar_shift(Translation& in) {
  const Operand value = scalar_source(in);
  return in.apply(Kind, {value, in.shift_amount(in.read_next(Type::U32), in.type)});
}

Operand scalar_field(Translation& in) {
  const Operand value = scalar_source(in), field = in.read_next(Type::U32);
  const Operand count =
      field.is_immediate() ? word(field.bits >> 16 & 0x7F) : in.u32(Opcode::BitExtract, {field, word(16), word(7)});
  return in.apply(Opcode::BitExtract, {value, in.shift_amount(field, in.type), count});
}

Operand scalar_field_mask(Translation& in) {
  const Operand count = in.read_next(Type::U32);
  return field_mask(in, count, in.read_next(Type::U32));
}

template <bool Wanted>
Operand bits_equal_to(Translation& in) {
  const Operand value = scalar_source(in);
  return Wanted ? value : in.compute({Opcode::Not, in.source_type}, {value});
}

template <bool Wanted>
Operand count_bits(Translation& in) {
  return in.compute({Opcode::PopCount, in.source_type}, {bits_equal_to<Wanted>(in)});
}

template <bool Wanted>
Operand lowest_bit(Translation& in) {
  return first_bit_from_bottom(in, in.source_type, bits_equal_to<Wanted>(in));
}

Operand highest_bit(Translation& in) { return first_bit_from_top(in, in.source_type, scalar_source(in)); }

Operand extend_sign(Translation& in) { return in.convert(in.type, in.source_type, in.read_next(Type::U32)); }

template <bool Value>
void set_bit(Translation& in) {
  const Term& to = in.next();
  const Operand position = in.shift_amount(in.read_next(Type::U32), in.type);
  in.write(to, in.apply(Opcode::BitInsert, {constant_of(in.type, Value), in.read(to, in.type), position, word(1)}));
}

template <bool Wanted>
void test_bit(Translation& in) {
  const Operand value = scalar_source(in);
  const Operand bit = in.apply(Opcode::BitExtract, {value, in.shift_amount(in.read_next(Type::U32), in.type), word(1)});
  in.set_scc(in.compare(Mode::Eq, Type::U32, low(bit), word(Wanted)));
}

template <ScalarRule Second>
void scalar_compare(Translation& in) {
  using enum Mode;
  const auto mode =
      in.take_one<Mode>({{"eq", Eq}, {"lg", Ne}, {"ne", Ne}, {"lt", Lt}, {"le", Le}, {"gt", Gt}, {"ge", Ge}});
  if (!mode) in.refuse();
  const Operand a = scalar_source(in);
  in.set_scc(in.compare(*mode, in.type, a, Second(in)));
}

Operand pack_halves(Translation& in) {
  const auto bytes = in.take_one<std::uint32_t>({{"ll", 0x5410}, {"lh", 0x7610}, {"hl", 0x5432}, {"hh", 0x7632}});
  if (!bytes) in.refuse();
  return in.u32(Opcode::Permute, {in.read_next(Type::U32), in.read_next(Type::U32), word(*bytes)});
}

Operand or_shifted(Translation& in, Opcode shift, Operand value, std::uint32_t by, std::uint64_t kept) {
  return in.apply(Opcode::And,
                  {in.apply(Opcode::Or, {value, in.apply(shift, {value, word(by)})}), constant_of(in.type, kept)});
}

// The lowest bit of each four says whether any of them is set.
Operand any_of_quads(Translation& in) {
  const Operand of_pairs = or_shifted(in, Opcode::ShiftRight, scalar_source(in), 1, ~0ULL);
  return or_shifted(in, Opcode::ShiftRight, of_pairs, 2, 0x1111'1111'1111'1111);
}

Operand whole_quads(Translation& in) { return in.apply(Opcode::Mul, {any_of_quads(in), constant_of(in.type, 0xF)}); }

Operand mask_of_quads(Translation& in) {
  Operand value = any_of_quads(in);
  std::uint32_t by = 3;
  for (const std::uint64_t kept : {0x0303'0303'0303'0303ULL, 0x000F'000F'000F'000FULL, 0xFF'0000'00FFULL, 0xFFFFULL})
    value = or_shifted(in, Opcode::ShiftRight, value, std::exchange(by, 2 * by), kept);
  return value;
}

Operand double_each_bit(Translation& in) {
  Operand value = in.pack(scalar_source(in), word(0));
  for (std::uint32_t by = 16; by > 0; by /= 2)
    value = or_shifted(in, Opcode::ShiftLeft, value, by, ~0ULL / ((1U << by) + 1));
  return in.apply(Opcode::Mul, {value, constant_of(in.type, 3)});
}

}  // namespace

Rules scalar_rules() {
  return {{"s_mov", scalar<scalar_source>},
          {"s_movk", scalar<short_constant>},
          {"s_cmov", move_if_scc<scalar_source>},
          {"s_cmovk", move_if_scc<short_constant>},
          {"s_cselect", scalar<scalar_select>},
          {"s_add", scalar<scalar_sum<true, false>>},
          {"s_addc", scalar<scalar_sum<true, true>>},
          {"s_sub", scalar<scalar_sum<false, false>>},
          {"s_subb", scalar<scalar_sum<false, true>>},
          {"s_addk", update_by_constant<true>},
          {"s_mulk", update_by_constant<false>},
          {"s_mul", scalar<of_two<Opcode::Mul>>},
          {"s_lshl1", scalar<scalar_shift_add<1>>},
          {"s_lshl2", scalar<scalar_shift_add<2>>},
          {"s_lshl3", scalar<scalar_shift_add<3>>},
          {"s_lshl4", scalar<scalar_shift_add<4>>},
          {"s_min", scalar<scalar_extreme<Opcode::Min>>},
          {"s_max", scalar<scalar_extreme<Opcode::Max>>},
          {"s_abs", tested<of_one<Opcode::Abs>>},
          {"s_absdiff", tested<scalar_distance>},
          {"s_and", scalar_logic<Opcode::And>},
          {"s_or", scalar_logic<Opcode::Or>},
          {"s_xor", scalar_logic<Opcode::Xor>},
          {"s_andn1", scalar_logic<Opcode::And, Inverts::First>},
          {"s_andn2", scalar_logic<Opcode::And, Inverts::Second>},
          {"s_orn1", scalar_logic<Opcode::Or, Inverts::First>},
          {"s_orn2", scalar_logic<Opcode::Or, Inverts::Second>},
          {"s_nand", scalar_logic<Opcode::And, Inverts::Result>},
          {"s_nor", scalar_logic<Opcode::Or, Inverts::Result>},
          {"s_xnor", scalar_logic<Opcode::Xor, Inverts::Result>},
          {"s_not", tested<of_one<Opcode::Not>>},
          {"s_lshl", tested<scalar_shift<Opcode::ShiftLeft>>},
          {"s_lshr", tested<scalar_shift<Opcode::ShiftRight>>},
          {"s_ashr", tested<scalar_shift<Opcode::ShiftRight>>},
          {"s_bfe", tested<scalar_field>},
          {"s_bfm", scalar<scalar_field_mask>},
          {"s_brev", scalar<of_one<Opcode::BitReverse>>},
          {"s_bcnt0", tested<count_bits<false>>},
          {"s_bcnt1", tested<count_bits<true>>},
          {"s_ff0", scalar<lowest_bit<false>>},
          {"s_ff1", scalar<lowest_bit<true>>},
          {"s_ctz", scalar<lowest_bit<true>>},
          {"s_flbit", scalar<highest_bit>},
          {"s_clz", scalar<highest_bit>},
          {"s_cls", scalar<highest_bit>},
          {"s_sext", scalar<extend_sign>},
          {"s_bitset0", set_bit<false>},
          {"s_bitset1", set_bit<true>},
          {"s_bitcmp0", test_bit<false>},
          {"s_bitcmp1", test_bit<true>},
          {"s_cmp", scalar_compare<scalar_source>},
          {"s_cmpk", scalar_compare<short_constant>},
          {"s_pack", scalar<pack_halves>},
          {"s_wqm", tested<whole_quads>},
          {"s_quadmask", tested<mask_of_quads>},
          {"s_bitreplicate", scalar<double_each_bit>}};
}

}  // namespace gpusim::isa::amdgcn
