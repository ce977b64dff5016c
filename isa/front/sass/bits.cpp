#include "isa/front/sass/bits.hpp"

#include <algorithm>

namespace gpusim::isa::sass {
namespace {

Operand maybe_inverted(Translation& in) {
  Term& term = in.next();
  const bool inverts = std::exchange(term.invert, false);
  const Operand value = in.read(term);
  return inverts ? in.u32(Opcode::Not, {value}) : value;
}

void move_word(Translation& in) {
  constexpr std::uint32_t kEveryLaneOfAQuad = 0xF;
  Term& result = in.next();
  in.write(result, in.source());
  if (in.left() > 0 && in.number() != kEveryLaneOfAQuad) in.refuse();
}

void select_word(Translation& in) {
  Term& result = in.next();
  const Operand a = in.source(), b = in.source();
  in.write(result, in.select(in.predicate_source(), a, b));
}

// The commonest tables have faster steps of their own.
Operand by_table(Translation& in, const Operand& a, const Operand& b, const Operand& c, std::uint32_t table) {
  switch (table) {
    case 0xC0: return in.u32(Opcode::And, {a, b});
    case 0xFC: return in.u32(Opcode::Or, {a, b});
    case 0x3C: return in.u32(Opcode::Xor, {a, b});
    case 0x33: return in.u32(Opcode::Not, {b});
    default: return in.u32(Opcode::Logic3, {a, b, c, word(table)});
  }
}

void three_way_logic(Translation& in) {
  in.ignore({"LUT"});
  const Opcode combination = in.take("PAND") ? Opcode::And : Opcode::Or;
  Term* is_nonzero = in.next_if_predicate();
  Term& result = in.next();
  const Operand a = maybe_inverted(in), b = maybe_inverted(in), c = maybe_inverted(in);
  const Operand value = by_table(in, a, b, c, in.number());
  const Operand other = in.predicate_source();
  in.write(result, value);
  if (is_nonzero != nullptr)
    in.write(*is_nonzero, in.combine(combination, in.compare(Mode::Ne, Type::U32, value, word(0)), other));
}

// With .W a count wraps at `limit`; without, it stops there.
Operand limited_count(Translation& in, const Operand& count, bool wraps, std::uint32_t limit) {
  if (count.is_immediate()) return word(wraps ? count.bits % limit : std::min<std::uint64_t>(count.bits, limit));
  return wraps ? in.u32(Opcode::And, {count, word(limit - 1)}) : in.u32(Opcode::Min, {count, word(limit)});
}

// Shifts the pair (c:a), and gives its low word or with .HI its high one. The type sets the largest count and the fill.
void funnel_shift(Translation& in) {
  const bool is_left = in.require_one<bool>({{"L", true}, {"R", false}});
  const bool wraps = in.take("W"), is_high = in.take("HI");
  const Type type = in.take_type().value_or(Type::None);
  if (!is_integer(type) || bits_of(type) < 32) in.refuse();
  Term& result = in.next();
  const Operand lower = in.source();
  Operand count = in.source();
  const Operand upper = in.source();
  if (wraps) count = limited_count(in, count, true, bits_of(type));
  const Opcode shift = is_left ? Opcode::ShiftLeft : Opcode::ShiftRight;
  if (is_left != is_high) {
    // Only one word reaches the result.
    return in.write(result,
                    in.compute({shift, is_signed(type) ? Type::I32 : Type::U32}, {is_left ? lower : upper, count}));
  }
  if (bits_of(type) == 32 || (count.is_immediate() && count.bits <= 32)) {
    const Operation funnel{
        .opcode = is_left ? Opcode::FunnelLeft : Opcode::FunnelRight, .type = Type::U32, .flags = Flag::Clamp};
    return in.write(result, in.compute(funnel, {lower, upper, count}));
  }
  const Operand shifted = in.compute({shift, type}, {in.pack(lower, upper), count});
  in.write(result, is_high ? high(shifted) : low(shifted));
}

// A mode has four sets of selectors, of which the two low bits choose one.
void permute_bytes(Translation& in) {
  const std::optional<std::uint64_t> sets = in.take_one<std::uint64_t>({{"F4E", 0x6543'5432'4321'3210},
                                                                        {"B4E", 0x0123'7012'6701'5670},
                                                                        {"RC8", 0x3333'2222'1111'0000},
                                                                        {"ECL", 0x3333'3222'3211'3210},
                                                                        {"ECR", 0x3210'2210'1110'0000},
                                                                        {"RC16", 0x3232'1010'3232'1010}});
  Term& result = in.next();
  const Operand a = in.source();
  Operand selectors = in.source();
  if (sets) {
    const Operand start = in.u32(Opcode::ShiftLeft, {in.u32(Opcode::And, {selectors, word(3)}), word(4)});
    selectors = low(in.compute({Opcode::ShiftRight, Type::U64}, {Operand::immediate(*sets, Width::Pair), start}));
  }
  in.write(result, in.u32(Opcode::Permute, {a, in.source(), selectors}));
}

template <Opcode Kind>
void unary_bits(Translation& in) {
  Term& result = in.next();
  in.write(result, in.u32(Kind, {maybe_inverted(in)}));
}

// The highest bit that differs from the sign, or with .SH the shift that brings it to the top; -1 if there is none.
void find_leading_one(Translation& in) {
  const bool is_unsigned = in.take("U32"), gives_shift = in.take("SH");
  Term& result = in.next();
  Term* found = in.next_if_predicate();
  Operand value = maybe_inverted(in);
  if (!is_unsigned)
    value = in.u32(Opcode::Xor, {value, in.compute({Opcode::ShiftRight, Type::I32}, {value, word(31)})});
  const Operand zeros = in.u32(Opcode::LeadingZeros, {value});
  const Operand has_one = gives_shift || found != nullptr ? in.compare(Mode::Ne, Type::U32, value, word(0)) : Operand();
  in.write(result, gives_shift ? in.select(has_one, zeros, word(~0U)) : in.u32(Opcode::Sub, {word(31), zeros}));
  if (found != nullptr) in.write(*found, has_one);
}

void bit_mask(Translation& in) {
  const bool wraps = in.take("W");
  Term& result = in.next();
  const Operand first = limited_count(in, in.source(), wraps, 32), length = limited_count(in, in.source(), wraps, 32);
  in.write(result, in.u32(Opcode::BitInsert, {word(~0U), word(0), first, length}));
}

void extend_bits(Translation& in) {
  const bool wraps = in.take("W");
  const Type type = in.take("U32") ? Type::U32 : Type::I32;
  Term& result = in.next();
  const Operand value = in.source();
  in.write(result, in.compute({Opcode::BitExtract, type}, {value, word(0), limited_count(in, in.source(), wraps, 32)}));
}

}  // namespace

Rules bit_rules() {
  using enum CostClass;
  return {{"MOV", {move_word, Logic}},
          {"SEL", {select_word, Logic}},
          {"LOP3", {three_way_logic, Logic}},
          {"SHF", {funnel_shift, Logic}},
          {"PRMT", {permute_bytes, Logic}},
          {"POPC", {unary_bits<Opcode::PopCount>, BitCount}},
          {"BREV", {unary_bits<Opcode::BitReverse>, BitCount}},
          {"FLO", {find_leading_one, BitCount}},
          {"BMSK", {bit_mask, Logic}},
          {"SGXT", {extend_bits, Logic}}};
}

}  // namespace gpusim::isa::sass
