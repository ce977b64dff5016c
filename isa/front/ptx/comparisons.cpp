#include "isa/front/ptx/comparisons.hpp"

namespace gpusim::isa::ptx {
namespace {

// What setp gives as p|q: the comparison and its inverse, or one for each half of a packed pair.
std::pair<Operand, Operand> compare_and_combine(Lowering& in, Type type, bool wants_second) {
  Operation operation{.opcode = Opcode::Compare, .mode = take_comparison(in, type), .flags = in.take_flags()};
  operation.type = element_of(type);
  const Operands sources = in.sources(1, 2, type);
  Operand first = in.compute(operation, sources);
  Operand second = inverted(first);
  if (is_float_pair(type)) {
    const auto high = [&](Operand pair) { return in.u32(Opcode::ShiftRight, {pair, word(16)}); };
    second = in.compute(operation, {high(sources[0]), high(sources[1])});
  }
  if (const std::string_view combine = in.take_any({"and", "or", "xor"}); !combine.empty()) {
    const Opcode opcode = combine == "and" ? Opcode::And : combine == "or" ? Opcode::Or : Opcode::Xor;
    first = in.compute(opcode, Type::Pred, {first, in.source(3, Type::Pred)});
    if (wants_second) second = in.compute(opcode, Type::Pred, {second, in.source(3, Type::Pred)});
  }
  return {first, second};
}

void lower_setp(Lowering& in) {
  const auto [p, q] = in.sides(in.term(0));
  const auto [first, second] = compare_and_combine(in, in.take_type(), !q.is_sink());
  // p may be the guard, which must not change before q is written.
  if (!q.is_sink()) in.branch_around();
  in.assign(p, Type::Pred, first);
  if (!q.is_sink()) in.assign(q, Type::Pred, second);
}

void lower_set(Lowering& in) {
  const Type to = in.take_type();
  const Type from = in.take_type();
  const auto [first, second] = compare_and_combine(in, from, is_float_pair(from));
  const Type element = element_of(to);
  const std::uint32_t all_bits = is_float_pair(from) || bits_of(to) == 16 ? 0xFFFF : ~0U;
  const std::uint32_t one = element == Type::F32    ? 0x3F80'0000
                            : element == Type::F16  ? 0x3C00
                            : element == Type::BF16 ? 0x3F80
                                                    : all_bits;
  Operand value = in.select(Type::U32, first, word(one), word(0));
  if (is_float_pair(from)) value = in.u32(Opcode::Or, {value, in.select(Type::U32, second, word(one << 16), word(0))});
  in.assign(in.term(0), to, value);
}

void emit_select(Lowering& in, Type type, Operand condition) {
  in.emit({Opcode::Select, bits_type(type)}, {in.result(0, type)}, {condition, in.source(1, type), in.source(2, type)});
}

void lower_selp(Lowering& in) { emit_select(in, in.take_type(), in.source(3, Type::Pred)); }

void lower_slct(Lowering& in) {
  const Type type = in.take_type();
  const Operation test{.opcode = Opcode::Compare, .type = in.take_type(), .mode = Mode::Ge, .flags = in.take_flags()};
  emit_select(in, type, in.compute(test, {in.source(3, test.type), constant(test.type, 0)}));
}

void lower_testp(Lowering& in) {
  const Mode mode = in.take_mode({{"finite", Mode::Finite},
                                  {"infinite", Mode::Infinite},
                                  {"number", Mode::Number},
                                  {"notanumber", Mode::NotNumber},
                                  {"normal", Mode::Normal},
                                  {"subnormal", Mode::Subnormal}});
  const Type type = in.take_type();
  in.emit_result({.opcode = Opcode::Classify, .type = type, .mode = mode}, {in.source(1, type)});
}

}  // namespace

Mode take_comparison(Lowering& in, Type& type) {
  if (is_integer(type) && (in.has("lo") || in.has("ls") || in.has("hi") || in.has("hs"))) {
    type = bits_of(type) == 64 ? Type::U64 : bits_of(type) == 32 ? Type::U32 : Type::U16;
  }
  return in.take_mode({{"eq", Mode::Eq},
                       {"ne", Mode::Ne},
                       {"lt", Mode::Lt},
                       {"le", Mode::Le},
                       {"gt", Mode::Gt},
                       {"ge", Mode::Ge},
                       {"lo", Mode::Lt},
                       {"ls", Mode::Le},
                       {"hi", Mode::Gt},
                       {"hs", Mode::Ge},
                       {"equ", Mode::Equ},
                       {"neu", Mode::Neu},
                       {"ltu", Mode::Ltu},
                       {"leu", Mode::Leu},
                       {"gtu", Mode::Gtu},
                       {"geu", Mode::Geu},
                       {"num", Mode::Ordered},
                       {"nan", Mode::Unordered}});
}

Rules comparison_rules() {
  return {{"setp", lower_setp}, {"set", lower_set}, {"selp", lower_selp}, {"slct", lower_slct}, {"testp", lower_testp}};
}

}  // namespace gpusim::isa::ptx
