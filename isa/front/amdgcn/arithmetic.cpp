#include "isa/front/amdgcn/arithmetic.hpp"

#include "isa/front/amdgcn/vector_alu.hpp"

namespace gpusim::isa::amdgcn {
namespace {

Operation maybe_saturated(Translation& in, Opcode opcode, Type type) {
  Operation operation = in.in_mode({opcode, type});
  if (!is_float(type) && in.take("clamp")) operation.flags.set(Flag::Saturate);
  return operation;
}

template <Opcode Kind, bool Reversed = false>
Operand vector_sum(VectorAlu& alu) {
  alu.in.take_suffix("nc");
  alu.keeps_other_half |= alu.in.type == Type::I16;
  const Operand a = alu.source(), b = alu.source();
  return alu.in.compute_in_mode(maybe_saturated(alu.in, Kind, alu.in.type), {Reversed ? b : a, Reversed ? a : b});
}

template <Opcode Kind, bool Reversed = false, bool TakesCarry = false>
void sum_with_carry(Translation& in) {
  VectorAlu alu(in);
  const bool takes_carry = in.take_suffix("ci") || TakesCarry;
  const Term carry_out = alu.other_operand();
  const Operand a = alu.source(), b = alu.source();
  const Operand carry =
      takes_carry ? in.in_mask(in.read(alu.other_operand(), in.mask_type())) : Operand::boolean(false);
  const auto [sum, carries] = in.compute_two({Kind, in.type}, {Reversed ? b : a, Reversed ? a : b, carry});
  alu.write(in.take("clamp") ? in.select(carries, word(Kind == Opcode::AddCarry ? ~0U : 0), sum) : sum);
  alu.write_mask(carry_out, carries);
}

Operand add_three(VectorAlu& alu) { return alu.in.apply(Opcode::Add3, alu.sources(3)); }

// Two integer factors, widened to the result's type.
Operands integer_factors(VectorAlu& alu) {
  constexpr std::uint32_t kShortBits = 24;
  Translation& in = alu.in;
  const bool is_short = in.take_suffix("u24") || in.take_suffix("i24");
  Operands factors = alu.sources(2);
  for (Operand& factor : factors) {
    if (in.source_type != in.type) factor = in.convert(in.type, in.source_type, factor);
    if (is_short && !(factor.is_immediate() && factor.bits < 1U << (kShortBits - 1)))
      factor = in.apply(Opcode::BitExtract, {factor, word(0), word(kShortBits)});
  }
  if (!is_short && bits_of(in.source_type) == 32) in.cost = CostClass::IntMul;
  return factors;
}

bool takes_legacy_zero(Translation& in) {
  return (in.take_suffix("legacy") && in.type == Type::F32) || (in.take_suffix("dx9") && in.take_suffix("zero"));
}

// In the old graphics rule, zero times anything is zero.
Operands real_factors(VectorAlu& alu, bool has_legacy_zero) {
  if (!has_legacy_zero) return alu.sources(2);
  Translation& in = alu.in;
  const Operand a = alu.source_bits(in.type), b = alu.source_bits(in.type);
  const Operand is_zero =
      in.combine(Opcode::Or, in.compare(Mode::Eq, in.type, a, word(0)), in.compare(Mode::Eq, in.type, b, word(0)));
  return {in.select(is_zero, word(0), a), in.select(is_zero, word(0), b)};
}

Operand vector_product(VectorAlu& alu) {
  Translation& in = alu.in;
  if (is_float(in.type)) return in.apply(Opcode::Mul, real_factors(alu, takes_legacy_zero(in)));
  in.take_suffix("lo");
  return in.apply(in.take_suffix("hi") ? Opcode::MulHigh : Opcode::Mul, integer_factors(alu));
}

// The addend is the third source, or the result's old value.
enum class Addend : std::uint8_t { Last, Result };

template <bool IsFused, Addend Where = Addend::Last>
Operand multiply_add(VectorAlu& alu) {
  Translation& in = alu.in;
  alu.keeps_other_half |= !in.has_suffix("legacy");
  const bool has_legacy_zero = takes_legacy_zero(in);
  Operands sources = is_float(in.type) ? real_factors(alu, has_legacy_zero) : integer_factors(alu);
  sources.push_back(Where == Addend::Result ? alu.accumulator(in.type) : alu.source(in.type));
  if (!is_float(in.type) && in.take("clamp")) {
    const Type wide = Type::I64;
    for (Operand& source : sources) source = in.convert(wide, in.type, source);
    return in.compute({.opcode = Opcode::Convert, .type = in.type, .source_type = wide, .flags = Flag::Saturate},
                      {in.compute({Opcode::Mad, wide}, sources)});
  }
  if (IsFused || !is_float(in.type)) return in.apply(Opcode::Mad, sources);
  // The unfused form has no subnormals, whatever the mode.
  const auto flushed = [&](Opcode opcode, Operand a, Operand b) {
    return in.compute({.opcode = opcode, .type = in.type, .flags = Flag::FlushToZero}, {a, b});
  };
  return flushed(Opcode::Add, flushed(Opcode::Mul, sources[0], sources[1]), sources[2]);
}

void wide_multiply_add(Translation& in, Type wide, Type narrow) {
  VectorAlu alu(in);
  in.cost = CostClass::WideMul;
  const Term carry_out = alu.other_operand();
  const Operand a = alu.source(narrow), b = alu.source(narrow), c = alu.source(wide);
  const Operand sum = in.compute({Opcode::MadWide, narrow}, {a, b, c});
  alu.result_type = wide;
  alu.write(sum);
  const Operand carries = in.compare(Mode::Lt, Type::U64, sum, c);
  if (!is_signed(wide)) return alu.write_mask(carry_out, carries);
  // Bit 64 of a signed sum is the carry, flipped by the sign of each part.
  const Operand signs = in.compute({Opcode::Xor, wide}, {in.compute({Opcode::Sub, wide}, {sum, c}), c});
  alu.write_mask(carry_out, in.combine(Opcode::Xor, carries, in.compare(Mode::Lt, wide, signs, constant_of(wide, 0))));
}

void any_multiply_add(Translation& in) {
  bits_of(in.type) == 64 ? wide_multiply_add(in, in.type, in.source_type) : translate_lanes(in, multiply_add<false>);
}

// Each source is an f32, or with op_sel_hi one half of its register.
void mixed_multiply_add(Translation& in, std::optional<bool> into_high_half) {
  VectorAlu alu(in);
  Operands sources;
  for (std::size_t index = 0; index < 3; ++index) {
    const bool is_half = in.take_bit("op_sel_hi", index);
    sources.push_back(is_half ? in.convert(Type::F32, Type::F16, alu.source(Type::F16)) : alu.source(Type::F32));
  }
  in.take("op_sel");
  const Operand sum = in.compute(in.in_mode({Opcode::Mad, Type::F32}), sources);
  if (!into_high_half) return alu.write(alu.finished(sum));
  const Operand half = alu.finished(in.convert(Type::F16, Type::F32, sum)), old = in.kept(alu.result());
  alu.result_type = Type::B32;
  alu.write(in.u32(Opcode::BitInsert, {half, old, word(*into_high_half ? 16 : 0), word(16)}));
}

template <Opcode Kind>
Operand extreme(VectorAlu& alu) {
  return alu.in.apply(Kind, alu.sources(2));
}

template <Opcode First, Opcode Second>
Operand extreme_of_three(VectorAlu& alu) {
  alu.keeps_other_half = true;
  const Operand of_two = extreme<First>(alu);
  return alu.in.apply(Second, {of_two, alu.source()});
}

// With a NaN among them, it is the least of the rest.
Operand median(VectorAlu& alu) {
  Translation& in = alu.in;
  alu.keeps_other_half = true;
  const Operand a = alu.source(), b = alu.source(), c = alu.source();
  const Operand smaller = in.apply(Opcode::Min, {a, b});
  const Operand middle = in.apply(Opcode::Max, {smaller, in.apply(Opcode::Min, {in.apply(Opcode::Max, {a, b}), c})});
  if (!is_float(in.type)) return middle;
  const Operand has_nan =
      in.combine(Opcode::Or, in.compare(Mode::Unordered, in.type, a, b), in.compare(Mode::Unordered, in.type, c, c));
  return in.select(has_nan, in.apply(Opcode::Min, {smaller, c}), middle);
}

Operand field_of(Translation& in, Operand value, std::uint32_t index, std::uint32_t bits, bool is_signed = false) {
  return in.compute({Opcode::BitExtract, with_sign(Type::U32, is_signed)}, {value, word(index * bits), word(bits)});
}

// The masked form skips the bytes that are zero in the second source.
template <bool IsMasked>
Operand sum_of_distances(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand a = alu.source(Type::U32), b = alu.source(Type::U32), c = alu.source(Type::U32);
  const std::uint32_t bits = std::max(bits_of(in.type), 8);
  Operand sum = word(0);
  for (std::uint32_t index = 0; index < 32 / bits; ++index) {
    const Operand x = field_of(in, a, index, bits), y = field_of(in, b, index, bits);
    const Operand distance = in.u32(Opcode::Sub, {in.u32(Opcode::Max, {x, y}), in.u32(Opcode::Min, {x, y})});
    sum = in.u32(Opcode::Add, {sum, IsMasked ? in.select(in.compare(Mode::Eq, Type::U32, y, word(0)), word(0), distance)
                                             : distance});
  }
  alu.result_type = Type::U32;
  return in.compute(maybe_saturated(in, Opcode::Add, Type::U32),
                    {in.take_suffix("hi") ? in.u32(Opcode::ShiftLeft, {sum, word(16)}) : sum, c});
}

// Of each byte; the third source's lowest bit rounds it up.
Operand average_bytes(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand a = alu.source(Type::U32), b = alu.source(Type::U32), c = alu.source(Type::U32);
  const Operand differing = in.u32(Opcode::Xor, {a, b});
  const Operand halves = in.u32(Opcode::And, {in.u32(Opcode::ShiftRight, {differing, word(1)}), word(0x7F7F'7F7F)});
  const Operand rounding = in.u32(Opcode::And, {in.u32(Opcode::And, {differing, c}), word(0x0101'0101)});
  return in.u32(Opcode::Add3, {in.u32(Opcode::And, {a, b}), halves, rounding});
}

template <Addend Where>
Operand real_dot(VectorAlu& alu) {
  Translation& in = alu.in;
  const Type input = in.source_type, sum_type = in.type;
  const bool has_packed_modifiers = sum_type == Type::F32 && Where == Addend::Last;
  if (has_packed_modifiers) alu.read_element(VectorAlu::Element::Both);
  const Operand a = alu.source(has_packed_modifiers ? input : Type::B32),
                b = alu.source(has_packed_modifiers ? input : Type::B32);
  alu.read_element(VectorAlu::Element::None, 2);
  Operand sum = Where == Addend::Result ? alu.accumulator(sum_type) : alu.source(sum_type);
  if (has_packed_modifiers) sum.negate = in.take_bit("neg_lo", 2);
  if (sum_type != Type::F32) sum = in.convert(Type::F32, sum_type, sum);
  for (std::uint32_t half = 0; half < 2; ++half) {
    const auto widened = [&](Operand pair) { return in.convert(Type::F32, input, field_of(in, pair, half, 16)); };
    sum = in.compute({Opcode::Mad, Type::F32}, {widened(a), widened(b), sum});
  }
  return sum_type == Type::F32 ? sum : in.convert(sum_type, Type::F32, sum);
}

// In the iu forms, neg_lo says which factors are signed.
template <int Count, Addend Where = Addend::Last>
Operand dot(VectorAlu& alu) {
  Translation& in = alu.in;
  if (is_float(in.type)) return real_dot<Where>(alu);
  const bool is_mixed = in.take_suffix("iu8") || in.take_suffix("iu4");
  if (!in.take_suffix("i4")) in.take_suffix("u4");
  const auto has_sign = [&](std::size_t index) { return is_mixed ? in.take_bit("neg_lo", index) : is_signed(in.type); };
  const Operand a = alu.source(Type::B32), b = alu.source(Type::B32);
  const Operand c = Where == Addend::Result ? alu.accumulator(in.type) : alu.source(in.type);
  if (Count == 4) {
    const Operation products{Opcode::Dot4, with_sign(Type::U32, has_sign(0)), with_sign(Type::U32, has_sign(1))};
    return in.compute(maybe_saturated(in, Opcode::Add, in.type), {in.compute(products, {a, b, word(0)}), c});
  }
  Operand sum = in.convert(Type::I64, in.type, c);
  for (std::uint32_t index = 0; index < Count; ++index) {
    sum = in.compute({Opcode::MadWide, Type::I32}, {field_of(in, a, index, 32 / Count, has_sign(0)),
                                                    field_of(in, b, index, 32 / Count, has_sign(1)), sum});
  }
  Operation narrowing = maybe_saturated(in, Opcode::Convert, in.type);
  narrowing.source_type = Type::I64;
  return in.compute(narrowing, {sum});
}

}  // namespace

Rules arithmetic_rules() {
  return {{"v_add", lanewise<vector_sum<Opcode::Add>>},
          {"v_sub", lanewise<vector_sum<Opcode::Sub>>},
          {"v_subrev", lanewise<vector_sum<Opcode::Sub, true>>},
          {"v_add_co", sum_with_carry<Opcode::AddCarry>},
          {"v_addc_co", sum_with_carry<Opcode::AddCarry, false, true>},
          {"v_sub_co", sum_with_carry<Opcode::SubBorrow>},
          {"v_subb_co", sum_with_carry<Opcode::SubBorrow, false, true>},
          {"v_subrev_co", sum_with_carry<Opcode::SubBorrow, true>},
          {"v_subbrev_co", sum_with_carry<Opcode::SubBorrow, true, true>},
          {"v_add3", lanewise<add_three>},
          {"v_mul", lanewise<vector_product>},
          {"v_mad", any_multiply_add},
          {"v_madak", lanewise<multiply_add<false>>},
          {"v_madmk", lanewise<multiply_add<false>>},
          {"v_mac", lanewise<multiply_add<false, Addend::Result>>},
          {"v_fma", lanewise<multiply_add<true>>},
          {"v_fmaak", lanewise<multiply_add<true>>},
          {"v_fmamk", lanewise<multiply_add<true>>},
          {"v_fmac", lanewise<multiply_add<true, Addend::Result>>},
          {"v_fma_mix", [](Translation& in) { mixed_multiply_add(in, std::nullopt); }},
          {"v_fma_mixlo", [](Translation& in) { mixed_multiply_add(in, false); }},
          {"v_fma_mixhi", [](Translation& in) { mixed_multiply_add(in, true); }},
          {"v_min", lanewise<extreme<Opcode::Min>>},
          {"v_max", lanewise<extreme<Opcode::Max>>},
          {"v_min3", lanewise<extreme_of_three<Opcode::Min, Opcode::Min>>},
          {"v_max3", lanewise<extreme_of_three<Opcode::Max, Opcode::Max>>},
          {"v_minmax", lanewise<extreme_of_three<Opcode::Min, Opcode::Max>>},
          {"v_maxmin", lanewise<extreme_of_three<Opcode::Max, Opcode::Min>>},
          {"v_med3", lanewise<median>},
          {"v_sad", lanewise<sum_of_distances<false>>},
          {"v_msad", lanewise<sum_of_distances<true>>},
          {"v_lerp", lanewise<average_bytes>},
          {"v_dot2", lanewise<dot<2>>},
          {"v_dot4", lanewise<dot<4>>},
          {"v_dot8", lanewise<dot<8>>},
          {"v_dot2c", lanewise<dot<2, Addend::Result>>},
          {"v_dot2acc", lanewise<dot<2, Addend::Result>>},
          {"v_dot4c", lanewise<dot<4, Addend::Result>>},
          {"v_dot8c", lanewise<dot<8, Addend::Result>>},
          {"v_pk_add", packed<vector_sum<Opcode::Add>>},
          {"v_pk_sub", packed<vector_sum<Opcode::Sub>>},
          {"v_pk_mul", packed<vector_product>},
          {"v_pk_mad", packed<multiply_add<false>>},
          {"v_pk_fma", packed<multiply_add<true>>},
          {"v_pk_fmac", packed<multiply_add<true, Addend::Result>>},
          {"v_pk_min", packed<extreme<Opcode::Min>>},
          {"v_pk_max", packed<extreme<Opcode::Max>>}};
}

}  // namespace gpusim::isa::amdgcn
