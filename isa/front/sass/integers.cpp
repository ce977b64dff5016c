#include "isa/front/sass/integers.hpp"

#include <algorithm>
#include <array>

namespace gpusim::isa::sass {
namespace {

// A negated addend is its complement and a carry, so that a subtraction carries out when it does not borrow.
struct Addend {
  Operand value;
  bool complements = false;
  bool adds_one = false;
};

Addend take_sign(Term& term) {
  const bool negate = std::exchange(term.negate, false);
  return {{}, std::exchange(term.invert, false) || negate, negate};
}

Addend addend(Translation& in, Width width = Width::Word) {
  Term& term = in.next();
  Addend own = take_sign(term);
  own.value = in.read(term, width);
  return own;
}

Type sum_type(const Operand& value) { return value.width == Width::Pair ? Type::U64 : Type::U32; }
bool is_zero_immediate(const Operand& value) { return value.is_immediate() && value.bits == 0; }

Operand complement(Translation& in, const Operand& value) {
  return value.is_immediate() ? Operand::immediate(~value.bits, value.width)
                              : in.compute({Opcode::Not, sum_type(value)}, {value});
}

Operand signed_value(Translation& in, const Addend& own) {
  if (!own.complements) return own.value;
  return own.adds_one ? in.compute({Opcode::Neg, sum_type(own.value)}, {own.value}) : complement(in, own.value);
}

Operand wrapping_sum(Translation& in, std::vector<Addend> addends) {
  const Type type = sum_type(addends[0].value);
  const Operand zero = Operand::immediate(0, addends[0].value.width);
  std::vector<Operand> added, subtracted;
  for (const Addend& own : addends) {
    if (is_zero_immediate(own.value) && own.complements == own.adds_one) continue;
    own.adds_one ? subtracted.push_back(own.value) : added.push_back(signed_value(in, own));
  }
  Operand sum = added.empty() ? zero : added[0];
  if (added.size() > 1) sum = in.compute({added.size() == 2 ? Opcode::Add : Opcode::Add3, type}, added);
  for (const Operand& value : subtracted) sum = in.compute({Opcode::Sub, type}, {sum, value});
  return sum;
}

// Writes the sum of up to three addends and the carries. The first carry out says 1 or more, and the second 2.
Operand carrying_sum(Translation& in, const std::vector<Addend>& addends, std::vector<Operand> carries,
                     const std::vector<Term*>& carries_out) {
  std::erase(carries, Operand::boolean(false));
  if (carries.empty() && std::ranges::all_of(carries_out, &Term::is_zero)) return wrapping_sum(in, addends);
  const Operand zero = Operand::immediate(0, addends[0].value.width);
  std::vector<Operand> values;
  for (const Addend& own : addends) {
    if (own.adds_one) carries.push_back(Operand::boolean(true));
    if (own.complements || !is_zero_immediate(own.value))
      values.push_back(own.complements ? complement(in, own.value) : own.value);
  }
  values.resize(std::max({values.size(), carries.size() + 1, std::size_t{2}}), zero);
  carries.resize(values.size() - 1, Operand::boolean(false));
  Operand sum = values[0];
  std::array carried{Operand::boolean(false), Operand::boolean(false)};
  for (std::size_t index = 1; index < values.size(); ++index) {
    const auto [next, carry] =
        in.compute_two({Opcode::AddCarry, sum_type(zero)}, {sum, values[index], carries[index - 1]});
    sum = next;
    if (carries_out.size() > 1)
      carried[1] = in.combine(Opcode::Or, carried[1], in.combine(Opcode::And, carried[0], carry));
    if (!carries_out.empty()) carried[0] = in.combine(Opcode::Or, carried[0], carry);
  }
  for (std::size_t index = 0; index < carries_out.size(); ++index) in.write(*carries_out[index], carried[index]);
  return sum;
}

std::vector<Term*> carry_results(Translation& in) {
  std::vector<Term*> terms;
  while (Term* term = terms.size() < 2 ? in.next_if_predicate() : nullptr) terms.push_back(term);
  return terms;
}

std::vector<Operand> carry_sources(Translation& in) {
  std::vector<Operand> carries;
  for (const bool is_extended = in.take("X"); is_extended && in.left() > 0;) carries.push_back(in.predicate_source());
  return carries;
}

void add_three(Translation& in) {
  Term& result = in.next();
  const std::vector<Term*> carries_out = carry_results(in);
  const Width width = in.take("64") ? Width::Pair : Width::Word;
  const std::vector<Addend> addends{addend(in, width), addend(in, width), addend(in, width)};
  in.write(result, carrying_sum(in, addends, carry_sources(in), carries_out));
}

// .HI and .WIDE add a pair to the whole product.
void multiply_add(Translation& in) {
  in.ignore({"MOV", "IADD", "SHL"});
  const bool is_high = in.take("HI"), is_wide = is_high || in.take("WIDE");
  const Type type = in.take("U32") ? Type::U32 : Type::I32;
  if (is_wide) in.cost = CostClass::WideMul;
  Term& result = in.next();
  const std::vector<Term*> carries_out = carry_results(in);
  const Operand a = signed_value(in, addend(in)), b = signed_value(in, addend(in));
  const Addend c = addend(in, is_wide ? Width::Pair : Width::Word);
  const std::vector<Operand> carries = carry_sources(in);
  const Operation product{is_wide ? Opcode::MadWide : Opcode::Mad, type};
  const Operand zero = Operand::immediate(0, c.value.width);
  const bool is_plain_sum = is_zero_immediate(a) || is_zero_immediate(b) || (!is_wide && b == word(1));
  Operand sum;
  if (is_plain_sum) {
    sum = carrying_sum(in, {{!is_wide && b == word(1) ? a : zero}, c}, carries, carries_out);
  } else if (carries.empty() && carries_out.empty()) {
    sum = in.compute(product, {a, b, signed_value(in, c)});
  } else {
    sum = carrying_sum(in, {{in.compute(product, {a, b, zero})}, c}, carries, carries_out);
  }
  in.write(result, is_high ? high(sum) : sum);
}

// A shift and an add. .HI takes the high word of a shifted pair; a sign on the first source applies after the shift.
void shift_add(Translation& in) {
  const bool is_high = in.take("HI"), extends_sign = in.take("SX32");
  Term& result = in.next();
  const std::vector<Term*> carries_out = carry_results(in);
  Addend shifted = addend(in);
  const Addend base = addend(in);
  const Operand upper = is_high && !extends_sign ? in.source() : word(0);
  const std::uint32_t amount = in.number() % 32;
  const std::vector<Operand> carries = carry_sources(in);
  if (!is_high && carries.empty() && carries_out.empty() && !shifted.complements)
    return in.write(result, in.u32(Opcode::Mad, {shifted.value, word(1U << amount), signed_value(in, base)}));
  shifted.value = !is_high       ? in.u32(Opcode::ShiftLeft, {shifted.value, word(amount)})
                  : extends_sign ? in.compute({Opcode::ShiftRight, Type::I32}, {shifted.value, word(32 - amount)})
                                 : in.u32(Opcode::FunnelLeft, {shifted.value, upper, word(amount)});
  in.write(result, carrying_sum(in, {shifted, base}, carries, carries_out));
}

void absolute(Translation& in) {
  Term& result = in.next();
  in.write(result, in.compute({Opcode::Abs, Type::I32}, {in.source()}));
}

Operation extreme_operation(Translation& in) {
  Operation operation{.type = in.take_type().value_or(Type::I32)};
  if (in.take("RELU")) operation.flags.set(Flag::Relu);
  return operation;
}

// The predicate chooses the minimum.
Operand extreme_of(Translation& in, Operation operation, const std::vector<Operand>& values) {
  const Operand wants_least = in.predicate_source();
  const auto reduce = [&](Opcode opcode) {
    operation.opcode = opcode;
    Operand extreme = values[0];
    for (std::size_t index = 1; index < values.size(); ++index)
      extreme = in.compute(operation, {extreme, values[index]});
    return extreme;
  };
  if (wants_least.is_immediate()) return reduce(wants_least.bits != 0 ? Opcode::Min : Opcode::Max);
  const Operand least = reduce(Opcode::Min);
  return in.select(wants_least, least, reduce(Opcode::Max));
}

template <int Count>
void extreme(Translation& in) {
  Term& result = in.next();
  const std::array first_won{in.next_if_predicate(), in.next_if_predicate()};
  std::vector<Operand> values(Count);
  for (Operand& value : values) value = in.source();
  const Operation operation = extreme_operation(in);
  const Operand found = extreme_of(in, operation, values);
  in.write(result, found);
  if (first_won[0] == nullptr) return;
  // Of pairs, two predicates say for the low and the high element whether it is the first operand's.
  if (Count != 2 || is_integer(operation.type) || operation.flags.any() || first_won[1] == nullptr) in.refuse();
  const Operand changed = in.u32(Opcode::Xor, {found, values[0]});
  for (int half = 0; half < 2; ++half) {
    in.write(*first_won[half],
             in.compare(Mode::Eq, Type::U32, in.u32(Opcode::And, {changed, word(0xFFFFU << 16 * half)}), word(0)));
  }
}

Operand packed_addend(Translation& in) {
  constexpr std::uint32_t kOnes = 0x0001'0001;
  const bool negate = std::exchange(in.peek().negate, false);
  const Operand value = in.source();
  return negate ? in.compute({Opcode::Add, Type::U16x2}, {in.u32(Opcode::Xor, {value, word(~0U)}), word(kOnes)})
                : value;
}

Operand sum_of_two(Translation& in, bool is_packed) {
  if (is_packed) return in.compute({Opcode::Add, Type::U16x2}, {packed_addend(in), packed_addend(in)});
  return wrapping_sum(in, {addend(in), addend(in)});
}

void add_two(Translation& in) {
  Term& result = in.next();
  in.write(result, sum_of_two(in, in.take("16x2")));
}

void add_then_extreme(Translation& in) {
  Term& result = in.next();
  const Operation operation = extreme_operation(in);
  in.write(result, extreme_of(in, operation, {sum_of_two(in, !is_integer(operation.type)), in.source()}));
}

Operand element(Translation& in, const Operand& packed, Type type, int index) {
  const int bits = bits_of(type);
  return in.compute({Opcode::BitExtract, is_signed(type) ? Type::I32 : Type::U32},
                    {packed, word(index * bits), word(bits)});
}

void dot_product(Translation& in) {
  const bool has_four = in.require_one<bool>({{"4A", true}, {"2A", false}});
  const int first_byte = has_four ? 0 : in.require_one<int>({{"LO", 0}, {"HI", 2}});
  const Type first = in.take_type().value_or(Type::None), second = in.take_type().value_or(Type::None);
  if (bits_of(first) != (has_four ? 8 : 16) || bits_of(second) != 8) in.refuse();
  Term& result = in.next();
  const Operand a = in.source(), b = in.source();
  Operand sum = signed_value(in, addend(in));
  if (has_four) return in.write(result, in.compute({Opcode::Dot4, first, second}, {a, b, sum}));
  for (int index = 0; index < 2; ++index)
    sum = in.u32(Opcode::Mad, {element(in, a, first, index), element(in, b, second, first_byte + index), sum});
  in.write(result, sum);
}

Operand distance(Translation& in, Type type, const Operand& a, const Operand& b) {
  return in.u32(Opcode::Sub, {in.compute({Opcode::Max, type}, {a, b}), in.compute({Opcode::Min, type}, {a, b})});
}

void add_distance(Translation& in) {
  const Type type = in.take("U32") ? Type::U32 : Type::I32;
  Term& result = in.next();
  const Operand a = in.source(), b = in.source();
  in.write(result, in.u32(Opcode::Add, {distance(in, type, a, b), in.source()}));
}

// .ACC adds the four distances to the third source; without it they are packed.
void byte_distances(Translation& in) {
  const Type type = in.take("U8") ? Type::U8 : Type::I8;
  const bool accumulates = in.take("ACC");
  Term& result = in.next();
  const Operand a = in.source(), b = in.source(), c = in.source();
  Operand sum = accumulates ? c : word(0);
  for (int index = 0; index < 4; ++index) {
    const Operand left = element(in, a, type, index);
    const Operand apart = distance(in, Type::I32, left, element(in, b, type, index));
    sum = in.u32(Opcode::Mad, {apart, word(accumulates ? 1 : 1U << 8 * index), sum});
  }
  in.write(result, sum);
}

}  // namespace

Rules integer_rules() {
  using enum CostClass;
  return {
      {"IADD3", {add_three, Logic}},    {"IMAD", {multiply_add, IntMul}},    {"LEA", {shift_add, Logic}},
      {"IABS", {absolute, Logic}},      {"IMNMX", {extreme<2>, Logic}},      {"VIMNMX", {extreme<2>, Logic}},
      {"VIMNMX3", {extreme<3>, Logic}}, {"VIADD", {add_two, IntMul}},        {"VIADDMNMX", {add_then_extreme, Logic}},
      {"IDP", {dot_product, IntMul}},   {"VABSDIFF", {add_distance, Logic}}, {"VABSDIFF4", {byte_distances, Logic}}};
}

}  // namespace gpusim::isa::sass
