#include "isa/front/ptx/arithmetic.hpp"

namespace gpusim::isa::ptx {
namespace {

Operation take_operation(Lowering& in, Opcode opcode) {
  Operation operation{
      .opcode = opcode, .type = in.take_type(), .rounding = in.take_rounding(), .flags = in.take_flags()};
  // Only the approximations flush doubles.
  if (operation.type == Type::F64 && !operation.flags.has(Flag::Approximate)) operation.flags.clear(Flag::FlushToZero);
  return operation;
}

template <Opcode Ours, int Sources>
void lower_plain(Lowering& in) {
  const Operation operation = take_operation(in, Ours);
  in.emit_result(operation, in.sources(1, Sources, operation.type));
}

// The hardware's flag is a carry even after a subtraction: the inverse of the borrow.
void emit_with_carry(Lowering& in, Type type, bool subtracts, bool reads_flag, Operands sources) {
  const Operand flag = in.context().carry();
  sources.push_back(!reads_flag ? Operand::boolean(false) : subtracts ? inverted(flag) : flag);
  const bool writes_flag = in.take("cc");
  const Operand out = writes_flag && !subtracts ? flag : in.temporary(Type::Pred);
  in.emit({subtracts ? Opcode::SubBorrow : Opcode::AddCarry, bits_of(type) == 64 ? Type::U64 : Type::U32},
          {in.result(0, type), out}, sources);
  if (writes_flag && subtracts) in.emit({Opcode::Not, Type::Pred}, {flag}, {out});
}

template <Opcode Ours>
void lower_sum(Lowering& in) {
  const bool reads_flag = in.name().ends_with('c');
  if (!reads_flag && !in.has("cc")) return lower_plain<Ours, 2>(in);
  const Type type = in.take_type();
  emit_with_carry(in, type, Ours == Opcode::Sub, reads_flag, in.sources(1, 2, type));
}

// mul and mad, with their 24-bit and carrying forms.
void lower_product(Lowering& in) {
  const bool adds = in.name().starts_with("mad");
  const Operation operation = take_operation(in, adds ? Opcode::Mad : Opcode::Mul);
  const Type type = operation.type;
  if (is_float(type)) return in.emit_result(operation, in.sources(1, adds ? 3 : 2, type));

  const std::string_view part = in.require_any({"lo", "hi", "wide"});
  Operands factors = in.sources(1, 2, type);
  const Type sum_type = part == "wide" ? widened(type) : type;
  const Operand addend = adds ? in.source(3, sum_type) : constant(sum_type, 0);
  if (part == "wide") return in.emit_result({Opcode::MadWide, type}, {factors[0], factors[1], addend});

  const bool is_24_bit = in.name().ends_with("24");
  if (is_24_bit) {
    for (Operand& factor : factors) factor = in.compute(Opcode::BitExtract, type, {factor, word(0), word(24)});
  }
  const bool carries = in.name() == "madc" || in.has("cc");
  if (part == "lo" && !carries) {
    if (adds) factors.push_back(addend);
    return in.emit_result(operation, factors);
  }
  Operand product;
  if (is_24_bit && part == "hi") {
    const auto [low, high] =
        in.unpack(in.compute(Opcode::MadWide, type, {factors[0], factors[1], constant(Type::U64, 0)}));
    product = in.u32(Opcode::FunnelRight, {low, high, word(16)});
  } else {
    product = in.compute(part == "hi" ? Opcode::MulHigh : Opcode::Mul, type, factors);
  }
  if (carries) return emit_with_carry(in, type, false, in.name() == "madc", {product, addend});
  if (!adds) return in.assign(in.term(0), type, product);
  in.emit_result({.opcode = Opcode::Add, .type = type, .flags = operation.flags}, {product, addend});
}

void lower_sad(Lowering& in) {
  const Type type = in.take_type();
  const Operands pair = in.sources(1, 2, type);
  const Operand distance =
      in.compute(Opcode::Sub, type, {in.compute(Opcode::Max, type, pair), in.compute(Opcode::Min, type, pair)});
  in.emit_result({Opcode::Add, type}, {distance, in.source(3, type)});
}

std::uint64_t sign_bits(Type type) {
  return is_float_pair(type) ? 0x8000'8000 : std::uint64_t{1} << (bits_of(type) - 1);
}

// The signs of `sign_from` on the magnitudes of `value`, except where that is a NaN.
Operand with_signs(Lowering& in, Type type, Operand value, Operand sign_from) {
  const Type element = element_of(type);
  for (int shift = 0; shift <= (is_float_pair(type) ? 16 : 0); shift += 16) {
    const Operand part = in.u32(Opcode::ShiftRight, {value, word(shift)});
    const Operand sign = in.u32(Opcode::And, {sign_from, word(sign_bits(element) << shift)});
    value = in.u32(Opcode::Or,
                   {value, in.select(Type::U32, in.compare(Mode::Ordered, element, part, part), sign, word(0))});
  }
  return value;
}

template <Opcode Ours>
void lower_extreme(Lowering& in) {
  const Operation operation = take_operation(in, Ours);
  const Type type = operation.type;
  const Operands given = in.sources(1, in.size() == 4 ? 3 : 2, type);
  Operands sources = given;
  if (in.take("abs")) {
    for (Operand& source : sources) source = in.u32(Opcode::And, {source, word(~sign_bits(type))});
  }
  if (sources.size() == 3) sources = {in.compute(operation, {sources[0], sources[1]}), sources[2]};
  if (!in.take("xorsign")) return in.emit_result(operation, sources);
  in.assign(in.term(0), type, with_signs(in, type, in.compute(operation, sources), in.u32(Opcode::Xor, given)));
}

void lower_copysign(Lowering& in) {
  const Type type = in.take_type();
  const Type bits = bits_type(type);
  const Operand sign = in.compute(Opcode::And, bits, {in.source(1, type), constant(type, sign_bits(type))});
  const Operand magnitude = in.compute(Opcode::And, bits, {in.source(2, type), constant(type, ~sign_bits(type))});
  in.emit_result({Opcode::Or, bits}, {sign, magnitude});
}

void lower_dp4a(Lowering& in) {
  in.emit_result({Opcode::Dot4, in.take_type(), in.take_type()}, in.sources(1, 3, Type::U32));
}

void lower_dp2a(Lowering& in) {
  const int first_byte = in.require_any({"lo", "hi"}) == "hi" ? 2 : 0;
  const Type halves = in.take_type();
  const Type bytes = in.take_type();
  Operand sum = in.source(3, Type::U32);
  for (int i = 0; i < 2; ++i) {
    const Operand a = in.compute(Opcode::BitExtract, halves, {in.source(1, halves), word(16 * i), word(16)});
    const Operand b = in.compute(Opcode::BitExtract, bytes, {in.source(2, bytes), word(8 * (first_byte + i)), word(8)});
    sum = in.u32(Opcode::Mad, {a, b, sum});
  }
  in.assign(in.term(0), Type::U32, sum);
}

}  // namespace

Rules arithmetic_rules() {
  return {
      {"add", lower_sum<Opcode::Add>},
      {"addc", lower_sum<Opcode::Add>},
      {"sub", lower_sum<Opcode::Sub>},
      {"subc", lower_sum<Opcode::Sub>},
      {"mul", lower_product},
      {"mul24", lower_product},
      {"mad", lower_product},
      {"mad24", lower_product},
      {"madc", lower_product},
      {"fma", lower_plain<Opcode::Mad, 3>},
      {"div", lower_plain<Opcode::Div, 2>},
      {"rem", lower_plain<Opcode::Rem, 2>},
      {"abs", lower_plain<Opcode::Abs, 1>},
      {"neg", lower_plain<Opcode::Neg, 1>},
      {"min", lower_extreme<Opcode::Min>},
      {"max", lower_extreme<Opcode::Max>},
      {"sad", lower_sad},
      {"dp4a", lower_dp4a},
      {"dp2a", lower_dp2a},
      {"copysign", lower_copysign},
      {"rcp", lower_plain<Opcode::Reciprocal, 1>},
      {"sqrt", lower_plain<Opcode::Sqrt, 1>},
      {"rsqrt", lower_plain<Opcode::Rsqrt, 1>},
      {"sin", lower_plain<Opcode::Sin, 1>},
      {"cos", lower_plain<Opcode::Cos, 1>},
      {"lg2", lower_plain<Opcode::Log2, 1>},
      {"ex2", lower_plain<Opcode::Exp2, 1>},
      {"tanh", lower_plain<Opcode::Tanh, 1>},
  };
}

}  // namespace gpusim::isa::ptx
