#include "isa/front/sass/comparisons.hpp"

#include <array>
#include <bit>

namespace gpusim::isa::sass {
namespace {

constexpr std::uint32_t kPredicates = 7;

// The second result combines the opposite of the comparison.
void write_outcomes(Translation& in, Term& first, Term& second, Opcode combination, Operand holds, Operand other) {
  in.write(first, in.combine(combination, holds, other));
  in.write(second, second.is_zero() ? holds : in.combine(combination, inverted(holds), other));
}

void set_by_comparing(Translation& in, const Operation& comparison, Term& first, Term& second, Operand a, Operand b) {
  const Opcode combination = take_combination(in);
  const Operand other = in.predicate_source();
  if (combination != Opcode::And || !second.is_zero())
    return write_outcomes(in, first, second, combination, in.compute(comparison, {a, b}), other);
  in.write(first, in.compute(comparison, {a, b, other}));
  in.write(second, other);
}

// .EX compares the high words of a pair, and where they are equal takes the outcome for the low ones.
void compare_integers(Translation& in) {
  const Operation comparison{
      .opcode = Opcode::Compare, .type = in.take("U32") ? Type::U32 : Type::I32, .mode = take_comparison(in)};
  Term &first = in.next(), &second = in.next();
  const Operand a = in.source(), b = in.source();
  if (!in.take("EX")) return set_by_comparing(in, comparison, first, second, a, b);
  const Operand other = in.predicate_source(), of_low_words = in.predicate_source();
  const Operand are_equal = in.compare(Mode::Eq, Type::U32, a, b);
  const Operand holds = in.select(are_equal, of_low_words, in.compute(comparison, {a, b}));
  write_outcomes(in, first, second, take_combination(in), holds, other);
}

Operation float_comparison(Translation& in, Type type) {
  return {.opcode = Opcode::Compare,
          .type = type,
          .mode = take_comparison(in),
          .flags = in.take("FTZ") ? Flag::FlushToZero : Flags()};
}

// The first result says whether `a` is the extreme, in which -0 is below +0 and a NaN loses; the second, whether both
// are NaN.
void choose_extreme(Translation& in, Opcode extreme, Term& first, Term& second, Operand a, Operand b) {
  const Opcode combination = take_combination(in);
  const Operand other = in.predicate_source();
  const Operand chosen = in.compute({extreme, Type::F64}, {a, b});
  const Operand is_a = in.compare(Mode::Eq, Type::U64, chosen, in.compute({extreme, Type::F64}, {a, a}));
  const Operand are_nan = in.compare(Mode::Unordered, Type::F64, chosen, chosen);
  in.write(first, in.combine(combination, in.combine(Opcode::And, is_a, inverted(are_nan)), other));
  in.write(second, in.combine(combination, are_nan, other));
}

template <Type Kind>
void compare_reals(Translation& in) {
  Term &first = in.next(), &second = in.next();
  const Operand a = in.real(in.next(), Kind), b = in.real(in.next(), Kind);
  const auto extreme =
      Kind == Type::F64 ? in.take_one<Opcode>({{"MIN", Opcode::Min}, {"MAX", Opcode::Max}}) : std::nullopt;
  if (extreme) return choose_extreme(in, *extreme, first, second, a, b);
  set_by_comparing(in, float_comparison(in, Kind), first, second, a, b);
}

void compare_to_word(Translation& in) {
  const std::uint32_t truth = in.take("BF") ? std::bit_cast<std::uint32_t>(1.0F) : ~0U;
  Term& result = in.next();
  const Operand a = in.real(in.next(), Type::F32), b = in.real(in.next(), Type::F32);
  const Operand holds = in.compute(float_comparison(in, Type::F32), {a, b});
  in.write(result, in.select(in.combine(take_combination(in), holds, in.predicate_source()), word(truth), word(0)));
}

// Predicates are 0 or 1, so a table whose entry 0 is clear works on them as on words.
Operand predicate_by_table(Translation& in, std::array<Operand, 3> sources, std::uint32_t table) {
  std::uint32_t flipped = 0;
  for (Operand& source : sources) flipped = flipped << 1 | static_cast<std::uint32_t>(take_negate(source));
  const std::uint32_t inverts = table >> flipped & 1;
  std::uint32_t own = 0;
  for (std::uint32_t entry = 0; entry < 8; ++entry) own |= ((table >> (entry ^ flipped) & 1) ^ inverts) << entry;
  const Operand value = in.temporary(Width::Predicate);
  in.emit({Opcode::Logic3, Type::U32}, {value}, {sources[0], sources[1], sources[2], word(own)});
  return inverts != 0 ? inverted(value) : value;
}

void predicate_logic(Translation& in) {
  in.ignore({"LUT"});
  const std::array results{&in.next(), &in.next()};
  std::array<Operand, 3> sources;
  for (Operand& source : sources) {
    Term& term = in.next();
    source = Translation::take_suffix(term, "SIGN") ? in.compare(Mode::Lt, Type::I32, in.read(term), word(0))
                                                    : in.predicate(term);
  }
  for (Term* result : results) {
    const std::uint32_t table = in.number();
    in.write(*result, result->is_zero() ? Operand::boolean(true) : predicate_by_table(in, sources, table));
  }
}

// PR names all the predicates, and UPR the uniform ones.
Operand predicate_of_set(Translation& in, const Term& set, std::uint32_t index) {
  if (set.text != "PR" && set.text != "UPR") in.refuse();
  return set.text == "PR" ? Operand::physical(Bank::Predicate, index)
                          : Operand::physical(Bank::Scalar, kFirstUniformPredicate + index, Width::Predicate);
}

void predicates_to_register(Translation& in) {
  const int byte = in.take_one<int>({{"B1", 1}, {"B2", 2}, {"B3", 3}}).value_or(0);
  Term &result = in.next(), &set = in.next();
  const Operand rest = in.left() > 0 ? in.source() : word(0);
  const std::uint32_t mask = in.left() > 0 ? in.number() & 0xFF : 0xFF;
  Operand value = in.u32(Opcode::And, {rest, word(~(mask << 8 * byte))});
  for (std::uint32_t index = 0; index < kPredicates; ++index) {
    if ((mask >> index & 1) == 0) continue;
    const Operand one = predicate_of_set(in, set, index);
    value =
        in.u32(Opcode::Mad, {in.read_register(one.bank, one.index, one.width), word(1U << (8 * byte + index)), value});
  }
  in.write(result, value);
}

void register_to_predicates(Translation& in) {
  Term &set = in.next(), &source = in.next();
  int byte = 3;
  while (byte > 0 && !Translation::take_suffix(source, "B" + std::to_string(byte))) --byte;
  const Operand value = in.read(source);
  const std::uint32_t mask = in.left() > 0 ? in.number() : 0xFF;
  for (std::uint32_t index = 0; index < kPredicates; ++index) {
    if ((mask >> index & 1) == 0) continue;
    const Operand bit = in.u32(Opcode::And, {value, word(1U << (8 * byte + index))});
    in.write_register(predicate_of_set(in, set, index), in.compare(Mode::Ne, Type::U32, bit, word(0)));
  }
}

}  // namespace

Mode take_comparison(Translation& in) {
  using enum Mode;
  return in.require_one<Mode>({{"EQ", Eq},
                               {"NE", Ne},
                               {"LT", Lt},
                               {"LE", Le},
                               {"GT", Gt},
                               {"GE", Ge},
                               {"EQU", Equ},
                               {"NEU", Neu},
                               {"LTU", Ltu},
                               {"LEU", Leu},
                               {"GTU", Gtu},
                               {"GEU", Geu},
                               {"NUM", Ordered},
                               {"NAN", Unordered}});
}

Opcode take_combination(Translation& in) {
  return in.require_one<Opcode>({{"AND", Opcode::And}, {"OR", Opcode::Or}, {"XOR", Opcode::Xor}});
}

Rules comparison_rules() {
  using enum CostClass;
  return {{"ISETP", {compare_integers, Compare}},     {"FSETP", {compare_reals<Type::F32>, Compare}},
          {"DSETP", {compare_reals<Type::F64>, F64}}, {"FSET", {compare_to_word, Compare}},
          {"PLOP3", {predicate_logic, Logic}},        {"P2R", {predicates_to_register, Logic}},
          {"P2UR", {predicates_to_register, Logic}},  {"R2P", {register_to_predicates, Logic}},
          {"R2UP", {register_to_predicates, Logic}}};
}

}  // namespace gpusim::isa::sass
