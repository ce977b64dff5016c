#include "isa/front/amdgcn/functions.hpp"

#include "isa/front/amdgcn/vector_alu.hpp"

namespace gpusim::isa::amdgcn {
namespace {

// The executor has some steps for f32 only, which holds every f16 exactly.
Operand widened_source(VectorAlu& alu) {
  return alu.in.source_type == Type::F16 ? alu.in.convert(Type::F32, Type::F16, alu.source()) : alu.source();
}

Operation widened_operation(const Translation& in, Opcode opcode) {
  return in.source_type == Type::F16 ? Operation{opcode, Type::F32} : in.in_mode({opcode, in.source_type});
}

Operand narrowed(VectorAlu& alu, Operand value) {
  return alu.in.type == Type::F16 ? alu.in.convert(Type::F16, Type::F32, value) : value;
}

// Those of f32 have no subnormals, whatever the mode.
template <Opcode Kind>
Operand transcendental(VectorAlu& alu) {
  Translation& in = alu.in;
  in.take_suffix(Kind == Opcode::Reciprocal ? "iflag" : "legacy");
  in.cost = CostClass::Transcendental;
  Operation operation = widened_operation(in, Kind);
  if (in.type == Type::F32) operation.flags.set(Flag::FlushToZero);
  return narrowed(alu, in.compute(operation, {widened_source(alu)}));
}

Operand whole_number(Translation& in, Operand value, Rounding rounding) {
  return in.compute(in.in_mode({.opcode = Opcode::Round, .type = in.type, .rounding = rounding}), {value});
}

template <Rounding Direction>
Operand round_to_whole(VectorAlu& alu) {
  return whole_number(alu.in, alu.source(), Direction);
}

// The difference may round up to 1, which a fraction never is.
Operand fraction(VectorAlu& alu) {
  Translation& in = alu.in;
  const std::uint64_t below_one = in.type == Type::F64   ? 0x3FEF'FFFF'FFFF'FFFF
                                  : in.type == Type::F32 ? 0x3F7F'FFFF
                                                         : 0x3BFF;
  const Operand value = alu.source(), rest = in.apply(Opcode::Sub, {value, whole_number(in, value, Rounding::Down)});
  return in.compute({.opcode = Opcode::Min, .type = in.type, .flags = Flag::PropagateNan},
                    {rest, constant_of(in.type, below_one)});
}

Operand scale_by_power(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand value = widened_source(alu);
  const Operand power =
      in.type == Type::F16 ? in.convert(Type::I32, Type::I16, alu.source(Type::I16)) : alu.source(Type::I32);
  return narrowed(alu, in.compute(widened_operation(in, Opcode::ScaleExponent), {value, power}));
}

template <bool GivesExponent>
Operand part_of_float(VectorAlu& alu) {
  const auto [mantissa, exponent] =
      alu.in.compute_two(widened_operation(alu.in, Opcode::SplitExponent), {widened_source(alu)});
  return GivesExponent ? exponent : narrowed(alu, mantissa);
}

Operand part_of_two_over_pi(VectorAlu& alu) {
  const Operand angle = alu.source();
  return alu.in.apply(Opcode::TwoOverPi, {angle, alu.source(Type::U32)});
}

void scale_for_division(Translation& in) {
  VectorAlu alu(in);
  const Term flag = alu.other_operand();
  const auto [scaled, scales_quotient] = in.compute_two({Opcode::ScaleQuotient, in.type}, alu.sources(3));
  alu.write(scaled);
  alu.write_mask(flag, scales_quotient);
}

Operand last_step_of_division(VectorAlu& alu) {
  Operands sources = alu.sources(3);
  sources.push_back(alu.in.in_mask(alu.in.read(alu.other_operand(), alu.in.mask_type())));
  return alu.in.apply(Opcode::UnscaleQuotient, sources);
}

Operand fix_division(VectorAlu& alu) {
  alu.keeps_other_half |= !alu.in.take_suffix("legacy");
  return narrowed(alu, alu.in.compute(widened_operation(alu.in, Opcode::FixQuotient),
                                      {widened_source(alu), widened_source(alu), widened_source(alu)}));
}

Operand comparison(VectorAlu& alu) {
  using enum Mode;
  Translation& in = alu.in;
  if (in.take_suffix("class"))
    return in.compute({Opcode::InClasses, in.type},
                      {alu.source_bits(in.type), alu.source(in.type == Type::F16 ? Type::U16 : Type::U32)});
  const Operands sources = alu.sources(2);
  if (const auto always = in.take_one<bool>({{"f", false}, {"t", true}, {"tru", true}}))
    return Operand::boolean(*always);
  const auto mode = in.take_one<Mode>({{"eq", Eq},
                                       {"lg", Ne},
                                       {"ne", Ne},
                                       {"lt", Lt},
                                       {"le", Le},
                                       {"gt", Gt},
                                       {"ge", Ge},
                                       {"o", Ordered},
                                       {"u", Unordered},
                                       {"nlg", Equ},
                                       {"neq", Neu},
                                       {"nge", Ltu},
                                       {"ngt", Leu},
                                       {"nle", Gtu},
                                       {"nlt", Geu}});
  if (!mode) in.refuse();
  return in.compute(in.in_mode({.opcode = Opcode::Compare, .type = in.type, .mode = *mode}), sources);
}

// On RDNA, the form that sets EXEC has no other result.
template <bool SetsExec>
void compare_lanes(Translation& in) {
  const Term exec = in.special_mask(kExec);
  VectorAlu alu(
      in, in.left() > 2 ? std::nullopt : std::optional(SetsExec && in.mode.is_rdna ? exec : in.special_mask(kVcc)));
  if (in.type != Type::F64) in.cost = CostClass::Compare;
  const Operand holds = comparison(alu);
  if (alu.result().index != kExec || !SetsExec) alu.write_mask(alu.result(), holds);
  if (SetsExec) alu.write_mask(exec, holds);
}

}  // namespace

Rules function_rules() {
  return {{"v_rcp", lanewise<transcendental<Opcode::Reciprocal>>},
          {"v_rsq", lanewise<transcendental<Opcode::Rsqrt>>},
          {"v_sqrt", lanewise<transcendental<Opcode::Sqrt>>},
          {"v_exp", lanewise<transcendental<Opcode::Exp2>>},
          {"v_log", lanewise<transcendental<Opcode::Log2>>},
          {"v_sin", lanewise<transcendental<Opcode::SinTurns>>},
          {"v_cos", lanewise<transcendental<Opcode::CosTurns>>},
          {"v_rndne", lanewise<round_to_whole<Rounding::Nearest>>},
          {"v_trunc", lanewise<round_to_whole<Rounding::Zero>>},
          {"v_floor", lanewise<round_to_whole<Rounding::Down>>},
          {"v_ceil", lanewise<round_to_whole<Rounding::Up>>},
          {"v_fract", lanewise<fraction>},
          {"v_ldexp", lanewise<scale_by_power>},
          {"v_frexp_mant", lanewise<part_of_float<false>>},
          {"v_frexp_exp", lanewise<part_of_float<true>>},
          {"v_trig_preop", lanewise<part_of_two_over_pi>},
          {"v_div_scale", scale_for_division},
          {"v_div_fmas", lanewise<last_step_of_division>},
          {"v_div_fixup", lanewise<fix_division>},
          {"v_cmp", compare_lanes<false>},
          {"v_cmpx", compare_lanes<true>}};
}

}  // namespace gpusim::isa::amdgcn
