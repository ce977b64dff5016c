#include "isa/front/sass/conversions.hpp"

namespace gpusim::isa::sass {
namespace {

Operand float_source(Translation& in, Type type) {
  Term& term = in.next();
  if (bits_of(type) >= 32) return in.real(term, type);
  constexpr std::uint32_t kSign = 0x8000;
  const bool negate = std::exchange(term.negate, false), absolute = std::exchange(term.absolute, false);
  Operand value = chosen_part(in, term);
  if (absolute) value = in.u32(Opcode::And, {value, word(kSign - 1)});
  return negate ? in.u32(Opcode::Xor, {value, word(kSign)}) : value;
}

// An integer type and a float one, in either order; each is left out if it has 32 bits.
std::pair<Type, Type> integer_and_float(Translation& in) {
  std::pair types(Type::I32, Type::F32);
  while (const std::optional<Type> type = in.take_type()) (is_float(*type) ? types.second : types.first) = *type;
  return types;
}

Operation conversion(Translation& in, Type to, Type from) {
  return {Opcode::Convert, to, from, {}, in.take_rounding(), {}, in.take("FTZ") ? Flag::FlushToZero : Flags()};
}

// Without .NTZ a NaN gives the top bit alone, as Convert does only where a side has 64 bits.
void float_to_integer(Translation& in) {
  const auto [to, from] = integer_and_float(in);
  const bool nan_gives_zero = in.take("NTZ");
  Term& result = in.next();
  const Operand source = float_source(in, from);
  Operand value = in.compute(conversion(in, to, from), {source});
  if (nan_gives_zero == (bits_of(to) == 64 || from == Type::F64)) {
    const Operand for_nan = Operand::immediate(nan_gives_zero ? 0 : std::uint64_t{1} << (bits_of(to) - 1), value.width);
    value = in.select(in.compare(Mode::Unordered, from, source, source), for_nan, value);
  }
  in.write(result, value);
}

void integer_to_float(Translation& in) {
  const auto [from, to] = integer_and_float(in);
  Term &result = in.next(), &source = in.next();
  in.write(result, in.compute(conversion(in, to, from),
                              {bits_of(from) == 64 ? in.read(source, Width::Pair) : chosen_part(in, source)}));
}

void float_to_float(Translation& in) {
  const Type to = in.take_type().value_or(Type::None), from = in.take_type().value_or(Type::None);
  if (!is_float(to) || !is_float(from)) in.refuse();
  Term& result = in.next();
  in.write(result, in.compute(conversion(in, to, from), {float_source(in, from)}));
}

void round_to_whole(Translation& in) {
  Operation operation = conversion(in, in.take_type().value_or(Type::F32), Type::None);
  operation.opcode = Opcode::Round;
  Term& result = in.next();
  in.write(result, in.compute(operation, {float_source(in, operation.type)}));
}

Type pair_of(Translation& in, Type element) {
  const std::optional<Type> pair = find_type(std::string(name_of(element)) + "x2");
  if (!pair) in.refuse();
  return *pair;
}

// PACK_AB converts two sources, and UNPACK_B both halves of one. MERGE_C puts the low half of a further source on top.
void pack_floats(Translation& in) {
  const Type to = in.take_type().value_or(Type::F16), from = in.take_type().value_or(Type::F32);
  Operation operation = conversion(in, to, from);
  if (in.take("RELU")) operation.flags.set(Flag::Relu);
  if (in.take("SATFINITE")) operation.flags.set(Flag::Finite);
  const bool merges_two = in.take("PACK_AB_MERGE_C"), merges_pair = in.take("UNPACK_B_MERGE_C"),
             merges_one = in.take("MERGE_C");
  Term& result = in.next();
  std::vector<Operand> sources;
  if (merges_two || in.take("PACK_AB")) {
    operation.type = pair_of(in, to);
    sources = {in.real(in.next(), Type::F32), in.real(in.next(), Type::F32)};
  } else if (merges_pair || in.take("UNPACK_B")) {
    operation.type = pair_of(in, to);
    operation.source_type = pair_of(in, from);
    sources = {chosen_part(in, in.next())};
  } else {
    if (!merges_one && !in.take("PACK_B")) in.refuse();
    sources = {in.real(in.next(), Type::F32)};
  }
  const Operand value = in.compute(operation, sources);
  const Operand upper = merges_two || merges_pair || merges_one ? chosen_part(in, in.next()) : word(0);
  in.write(result, upper == word(0) ? value : in.u32(Opcode::Permute, {value, upper, word(0x5410)}));
}

void narrow_integer(Translation& in) {
  const Type to = in.take_type().value_or(Type::None), from = in.take_type().value_or(Type::None);
  if (!is_integer(to) || bits_of(to) > 32 || from != Type::I32 || !in.take("SAT")) in.refuse();
  Term& result = in.next();
  in.write(result, in.compute({.opcode = Opcode::Convert, .type = to, .source_type = from, .flags = Flag::Saturate},
                              {in.source()}));
}

// Saturates two sources to a few bits each, and packs them below the third.
template <bool FromFloats>
void pack_integers(Translation& in) {
  const int signed_bits = in.require_one<int>(
      {{"U2", 2}, {"S2", -2}, {"U4", 4}, {"S4", -4}, {"U8", 8}, {"S8", -8}, {"U16", 16}, {"S16", -16}});
  const int bits = std::abs(signed_bits), most = (1 << (signed_bits < 0 ? bits - 1 : bits)) - 1;
  const int least = signed_bits < 0 && !in.take("RELU") ? -most - 1 : 0;
  if (!in.take(FromFloats ? "F32" : "S32") || !in.take(FromFloats ? "NTZ" : "SAT")) in.refuse();
  const Operation to_integer = conversion(in, Type::I32, Type::F32);
  Term& result = in.next();
  const auto saturated = [&] {
    const Operand value = FromFloats ? in.compute(to_integer, {in.real(in.next(), Type::F32)}) : in.source();
    return in.compute({Opcode::Max, Type::I32},
                      {in.compute({Opcode::Min, Type::I32}, {value, word(most)}), word(least)});
  };
  const Operand a = saturated(), b = saturated();
  Term& rest = in.next();
  Translation::take_suffix(rest, std::to_string(32 - 2 * bits));
  const Operand above = in.u32(Opcode::ShiftLeft, {chosen_part(in, rest), word(2 * bits)});
  const Operand with_a = in.u32(Opcode::BitInsert, {a, above, word(bits), word(bits)});
  in.write(result, in.u32(Opcode::BitInsert, {b, with_a, word(0), word(bits)}));
}

}  // namespace

Operand chosen_part(Translation& in, Term& term) {
  const Operand whole = in.read(term);
  for (const auto& [suffix, shift] :
       {std::pair("B1", 8), std::pair("B2", 16), std::pair("B3", 24), std::pair("H1", 16)}) {
    if (Translation::take_suffix(term, suffix)) return in.u32(Opcode::ShiftRight, {whole, word(shift)});
  }
  return whole;
}

Rules conversion_rules() {
  using enum CostClass;
  return {{"F2I", {float_to_integer, Convert}},          {"I2F", {integer_to_float, Convert}},
          {"I2FP", {integer_to_float, SimpleConvert}},   {"F2F", {float_to_float, Convert}},
          {"FRND", {round_to_whole, Convert}},           {"F2FP", {pack_floats, SimpleConvert}},
          {"I2I", {narrow_integer, SimpleConvert}},      {"I2IP", {pack_integers<false>, SimpleConvert}},
          {"F2IP", {pack_integers<true>, SimpleConvert}}};
}

}  // namespace gpusim::isa::sass
