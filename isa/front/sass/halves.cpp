#include "isa/front/sass/halves.hpp"

#include <algorithm>
#include <array>

#include "isa/front/sass/comparisons.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::uint32_t kHalfSigns = 0x8000'8000;

Type pair_type(Translation& in) {
  in.asks_for_matrix_pipe = in.take("MMA");
  return in.take("BF16_V2") ? Type::BF16x2 : Type::F16x2;
}

Type element_type(Type pair) { return pair == Type::BF16x2 ? Type::BF16 : Type::F16; }

Operand on_bits(Translation& in, Opcode opcode, const Operand& value, std::uint32_t mask) {
  if (!value.is_immediate()) return in.u32(opcode, {value, word(mask)});
  return word(opcode == Opcode::And ? value.bits & mask : value.bits ^ mask);
}

// A suffix such as .H0_H0 names the source's halves for the high and the low element, and N negates one. .F32 converts
// the whole word.
Operand pair_source(Translation& in) {
  // Permute's selectors.
  constexpr std::uint32_t kBothLow = 0x1010, kBothHigh = 0x3232, kSwapped = 0x1032;
  Term& term = in.next();
  const bool negate = std::exchange(term.negate, false), absolute = std::exchange(term.absolute, false);
  const bool negates_low = std::ranges::count(term.suffixes, "H0_NH1") != 0;
  Operand value = in.read(term);
  if (Translation::take_suffix(term, "F32"))
    value = in.compute({Opcode::Convert, Type::F16x2, Type::F32, {}, Rounding::Zero}, {value, value});
  for (const auto& [suffix, selectors] :
       {std::pair("H0_H0", kBothLow), std::pair("H1_H1", kBothHigh), std::pair("H0_NH1", kSwapped)}) {
    if (Translation::take_suffix(term, suffix) && value != word(0))
      value = in.u32(Opcode::Permute, {value, word(0), word(selectors)});
  }
  if (absolute) value = on_bits(in, Opcode::And, value, ~kHalfSigns);
  const std::uint32_t flipped = (negate ? kHalfSigns : 0) ^ (negates_low ? kHalfSigns >> 16 : 0);
  return flipped != 0 ? on_bits(in, Opcode::Xor, value, flipped) : value;
}

// With .F32 the low elements are computed in f32, which is how the compiler widens a half.
Operand widened_result(Translation& in, Operation operation, std::vector<Operand> sources) {
  const Operation widen{Opcode::Convert, Type::F32, element_type(operation.type)};
  if (operation.opcode == Opcode::Add && !operation.flags.any() && std::ranges::count(sources, word(kHalfSigns)) == 1)
    return in.compute(widen, {sources[sources[0] == word(kHalfSigns) ? 1 : 0]});
  for (Operand& source : sources) source = in.compute(widen, {source});
  operation.type = Type::F32;
  return in.compute(operation, sources);
}

template <Opcode Kind>
void pair_arithmetic(Translation& in) {
  Operation operation{Kind, pair_type(in)};
  if (in.take("FTZ")) operation.flags.set(Flag::FlushToZero);
  if (in.take("SAT")) operation.flags.set(Flag::Saturate);
  if (in.take("RELU")) operation.flags.set(Flag::Relu);
  Term& result = in.next();
  std::vector<Operand> sources(Kind == Opcode::Mad ? 3 : 2);
  for (Operand& source : sources) source = pair_source(in);
  if (in.take("F32")) return in.write(result, widened_result(in, operation, sources));
  // -0 * 0 + c is how the compiler moves a constant through this pipe.
  const bool moves = Kind == Opcode::Mad && !operation.flags.any() && sources[0] == word(kHalfSigns) &&
                     sources[1] == word(0) && sources.back().is_immediate();
  in.write(result, moves ? sources.back() : in.compute(operation, sources));
}

Operand upper_half(Translation& in, const Operand& pair) { return in.u32(Opcode::ShiftRight, {pair, word(16)}); }

std::array<Operand, 2> compare_elements(Translation& in, const Operation& comparison, const Operand& a,
                                        const Operand& b) {
  return {in.compute(comparison, {a, b}), in.compute(comparison, {upper_half(in, a), upper_half(in, b)})};
}

// Gives `bits` in each half for which its predicate holds.
Operand spread(Translation& in, const std::array<Operand, 2>& holds, std::uint32_t bits) {
  return in.u32(Opcode::Or, {in.select(holds[0], word(bits), word(0)), in.select(holds[1], word(bits << 16), word(0))});
}

void pair_extreme(Translation& in) {
  Operation operation{.type = pair_type(in)};
  if (in.take("FTZ")) operation.flags.set(Flag::FlushToZero);
  if (in.take("NAN")) operation.flags.set(Flag::PropagateNan);
  const bool multiplies_signs = in.take("XORSIGN");
  Term& result = in.next();
  std::array<Operand, 2> sources;
  for (Operand& source : sources) {
    if (multiplies_signs) in.peek().absolute = false;
    source = pair_source(in);
  }
  const Operand signs = multiplies_signs ? in.u32(Opcode::Xor, {sources[0], sources[1]}) : Operand();
  for (Operand& source : sources) source = multiplies_signs ? on_bits(in, Opcode::And, source, ~kHalfSigns) : source;
  const Operand wants_least = in.predicate_source();
  if (!wants_least.is_immediate()) in.refuse();
  operation.opcode = wants_least.bits != 0 ? Opcode::Min : Opcode::Max;
  const Operand value = in.compute(operation, {sources[0], sources[1]});
  if (!multiplies_signs) return in.write(result, value);
  const Operation is_number{.opcode = Opcode::Compare, .type = element_type(operation.type), .mode = Mode::Ordered};
  const Operand where = spread(in, compare_elements(in, is_number, value, value), kHalfSigns & 0xFFFF);
  constexpr std::uint32_t kSelectBits = 0xCA;  // a ? b : c
  in.write(result, in.u32(Opcode::Logic3, {where, signs, value, word(kSelectBits)}));
}

std::array<Operand, 2> pair_outcomes(Translation& in, Type pair) {
  const Operation comparison{.opcode = Opcode::Compare,
                             .type = element_type(pair),
                             .mode = take_comparison(in),
                             .flags = in.take("FTZ") ? Flag::FlushToZero : Flags()};
  const Operand a = pair_source(in), b = pair_source(in);
  std::array<Operand, 2> holds = compare_elements(in, comparison, a, b);
  const Opcode combination = take_combination(in);
  const Operand other = in.predicate_source();
  for (Operand& one : holds) one = in.combine(combination, one, other);
  return holds;
}

void compare_pairs_to_word(Translation& in) {
  const Type pair = pair_type(in);
  const std::uint32_t one = pair == Type::F16x2 ? 0x3C00 : 0x3F80;
  Term& result = in.next();
  in.write(result, spread(in, pair_outcomes(in, pair), in.take("BF") ? one : 0xFFFF));
}

void compare_pairs(Translation& in) {
  Term &first = in.next(), &second = in.next();
  const std::array<Operand, 2> holds = pair_outcomes(in, pair_type(in));
  const bool needs_both = in.take("H_AND");
  const Operand outcome = needs_both ? in.combine(Opcode::And, holds[0], holds[1]) : holds[0];
  in.write(first, outcome);
  in.write(second, needs_both ? inverted(outcome) : holds[1]);
}

}  // namespace

Rules half_rules() {
  using enum CostClass;
  return {{"HADD2", {pair_arithmetic<Opcode::Add>, F16}}, {"HMUL2", {pair_arithmetic<Opcode::Mul>, F16}},
          {"HFMA2", {pair_arithmetic<Opcode::Mad>, F16}}, {"HMNMX2", {pair_extreme, Logic}},
          {"HSET2", {compare_pairs_to_word, F16}},        {"HSETP2", {compare_pairs, F16}}};
}

}  // namespace gpusim::isa::sass
