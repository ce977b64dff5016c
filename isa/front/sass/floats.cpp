#include "isa/front/sass/floats.hpp"

#include <bit>

#include "isa/front/sass/conversions.hpp"

namespace gpusim::isa::sass {
namespace {

constexpr std::uint32_t kSingleSign = 0x8000'0000;

Operand single(float value) { return word(std::bit_cast<std::uint32_t>(value)); }

// For what copies a float without arithmetic, and so keeps a NaN's payload.
Operand with_sign_applied(Translation& in, Operand value) {
  const bool negate = take_negate(value);
  if (take_absolute(value)) value = in.u32(Opcode::And, {value, word(~kSingleSign)});
  return negate ? in.u32(Opcode::Xor, {value, word(kSingleSign)}) : value;
}

template <Opcode Kind, Type Real>
void real_arithmetic(Translation& in) {
  Operation operation{.opcode = Kind, .type = Real, .rounding = in.take_rounding()};
  if (in.take("FTZ")) operation.flags.set(Flag::FlushToZero);
  if (in.take("SAT")) operation.flags.set(Flag::Saturate);
  Term& result = in.next();
  std::vector<Operand> sources(Kind == Opcode::Mad ? 3 : 2);
  for (Operand& source : sources) source = in.real(in.next(), Real);
  // A product may scale its first source by a small power of two.
  const auto scale =
      Kind != Opcode::Mul
          ? std::nullopt
          : in.take_one<float>({{"D2", 0.5F}, {"D4", 0.25F}, {"D8", 0.125F}, {"M2", 2.F}, {"M4", 4.F}, {"M8", 8.F}});
  if (scale) sources[0] = in.compute({Opcode::Mul, Type::F32}, {sources[0], single(*scale)});
  in.write(result, in.compute(operation, sources));
}

// .XORSIGN gives the result the sign of the product of the sources, unless it is NaN.
void real_extreme(Translation& in) {
  Operation operation{.type = Type::F32};
  if (in.take("FTZ")) operation.flags.set(Flag::FlushToZero);
  if (in.take("NAN")) operation.flags.set(Flag::PropagateNan);
  Term& result = in.next();
  Operand a = in.real(in.next(), Type::F32), b = in.real(in.next(), Type::F32);
  const Operand wants_least = in.predicate_source();
  const auto extreme_by = [&](Opcode opcode) {
    operation.opcode = opcode;
    return wants_least == Operand::boolean(opcode == Opcode::Max) ? a : in.compute(operation, {a, b});
  };
  const Operand least = extreme_by(Opcode::Min);
  Operand value = in.select(wants_least, least, extreme_by(Opcode::Max));
  if (in.take("XORSIGN")) {
    a.absolute = b.absolute = false;
    const Operand signs = in.u32(Opcode::Xor, {with_sign_applied(in, a), with_sign_applied(in, b)});
    const Operand signed_result = in.u32(Opcode::Logic3, {word(kSingleSign), signs, value, word(0xCA)});
    value = in.select(in.compare(Mode::Unordered, Type::F32, value, value), value, signed_result);
  }
  in.write(result, value);
}

void real_select(Translation& in) {
  Term& result = in.next();
  const Operand a = with_sign_applied(in, in.real(in.next(), Type::F32));
  const Operand b = with_sign_applied(in, in.real(in.next(), Type::F32));
  in.write(result, in.select(in.predicate_source(), a, b));
}

void check_quotient(Translation& in) {
  Term& result = in.next();
  in.write(result, in.compute({Opcode::HardQuotient, Type::F32},
                              {in.real(in.next(), Type::F32), in.real(in.next(), Type::F32)}));
}

// The unit flushes subnormals, but for tanh and f16. Its f64 forms see and give only high words.
void special_function(Translation& in) {
  Term &result = in.next(), &source = in.next();
  if (const auto wide = in.take_one<Opcode>({{"RCP64H", Opcode::Reciprocal}, {"RSQ64H", Opcode::Rsqrt}})) {
    const Operand value = in.pack(word(0), with_sign_applied(in, in.real(source, Type::F32)));
    return in.write(result,
                    high(in.compute({.opcode = *wide, .type = Type::F64, .flags = Flag::FlushToZero}, {value})));
  }
  using enum Opcode;
  Operation operation{in.require_one<Opcode>({{"RCP", Reciprocal},
                                              {"RSQ", Rsqrt},
                                              {"SQRT", Sqrt},
                                              {"EX2", Exp2},
                                              {"LG2", Log2},
                                              {"SIN", SinTurns},
                                              {"COS", CosTurns},
                                              {"TANH", Tanh}}),
                      in.take_type().value_or(Type::F32)};
  if (operation.opcode != Tanh && operation.type != Type::F16) operation.flags.set(Flag::FlushToZero);
  if (operation.type == Type::F32) return in.write(result, in.compute(operation, {in.real(source, Type::F32)}));
  if (bits_of(operation.type) != 16) in.refuse();
  constexpr std::uint32_t kHalfSign = 0x8000;
  const bool negate = std::exchange(source.negate, false), absolute = std::exchange(source.absolute, false);
  Operand half = chosen_part(in, source);
  if (absolute) half = in.u32(Opcode::And, {half, word(~kHalfSign)});
  if (negate) half = in.u32(Opcode::Xor, {half, word(kHalfSign)});
  in.write(result, in.compute(operation, {half}));
}

}  // namespace

Rules float_rules() {
  using enum CostClass;
  return {{"FADD", {real_arithmetic<Opcode::Add, Type::F32>, F32}},
          {"FMUL", {real_arithmetic<Opcode::Mul, Type::F32>, F32}},
          {"FFMA", {real_arithmetic<Opcode::Mad, Type::F32>, F32}},
          {"DADD", {real_arithmetic<Opcode::Add, Type::F64>, F64}},
          {"DMUL", {real_arithmetic<Opcode::Mul, Type::F64>, F64}},
          {"DFMA", {real_arithmetic<Opcode::Mad, Type::F64>, F64}},
          {"FMNMX", {real_extreme, Logic}},
          {"FSEL", {real_select, Logic}},
          {"FCHK", {check_quotient, Transcendental}},
          {"MUFU", {special_function, Transcendental}}};
}

}  // namespace gpusim::isa::sass
