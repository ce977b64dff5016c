#include "isa/front/ptx/moves.hpp"

#include <algorithm>

#include "isa/front/ptx/access.hpp"

namespace gpusim::isa::ptx {
namespace {

Type part_type(Lowering& in, const Term& vector, int total_bits) {
  const std::size_t bits = total_bits / vector.items.size();
  if (bits * vector.items.size() != static_cast<std::size_t>(total_bits) || bits < 8)
    in.refuse(vector, "expected 2 or 4 registers");
  return bits == 64 ? Type::B64 : bits == 32 ? Type::B32 : bits == 16 ? Type::B16 : Type::B8;
}

void lower_mov(Lowering& in) {
  const bool is_quad = in.take("b128");
  const std::string_view vector = in.take_any({"v2", "v4"});
  const Type type = is_quad ? Type::B64 : in.take_type();
  const Term& to = in.term(0);
  const Term& from = in.term(1);
  if (is_quad || !vector.empty()) {
    const std::size_t count = vector == "v4" ? 4 : 2;
    // All sources are read before any result is written, since they may overlap.
    Operands values;
    for (const Term& member : in.elements(from, count))
      values.push_back(in.compute(Opcode::Mov, bits_type(type), {in.source(member, type)}));
    const std::vector<Term> members = in.elements(to, count);
    for (std::size_t i = 0; i < count; ++i) in.assign(members[i], type, values[i]);
  } else if (from.kind == Term::Kind::Vector && from.items.size() > 1) {
    const Operands words = words_of(in, from.items, part_type(in, from, bits_of(type)));
    in.assign(to, type, words.size() == 1 ? words[0] : in.compute({Opcode::Pack}, words));
  } else if (to.kind == Term::Kind::Vector && to.items.size() > 1) {
    const Type part = part_type(in, to, bits_of(type));
    assign_from_words(in, to.items, part, words_of(in, {from}, type));
  } else {
    in.assign(to, type, in.source(from, type));
  }
}

void lower_saturating_pack(Lowering& in) {
  in.require_any({"sat"});
  const std::string_view element = in.require_any({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const int bits = element.size() == 3 ? 16 : element[1] - '0';
  const int most = (1 << (element[0] == 's' ? bits - 1 : bits)) - 1;
  in.require_any({"s32"});
  Operand packed = in.take("b32") ? in.u32(Opcode::ShiftLeft, {in.source(3, Type::U32), word(2 * bits)}) : word(0);
  for (int i = 0; i < 2; ++i) {
    const Operand floored =
        in.compute(Opcode::Max, Type::I32, {in.source(2 - i, Type::I32), word(element[0] == 's' ? ~most : 0)});
    packed = in.u32(Opcode::BitInsert,
                    {in.compute(Opcode::Min, Type::I32, {floored, word(most)}), packed, word(i * bits), word(bits)});
  }
  in.assign(in.term(0), Type::U32, packed);
}

void lower_cvt(Lowering& in) {
  if (in.take("pack")) return lower_saturating_pack(in);
  Operation operation{Opcode::Convert, in.take_type(), in.take_type()};
  operation.flags = in.take_flags();
  const std::string_view whole = in.take_any({"rni", "rzi", "rmi", "rpi"});
  operation.rounding = find_name<Rounding>(kRoundingNames, whole.substr(0, 2)).value_or(in.take_rounding());
  const bool takes_two = operation.source_type == Type::F32 && name_of(operation.type).ends_with("x2");
  Operands sources = in.sources(1, takes_two ? 2 : 1, operation.source_type);
  if (!whole.empty() && is_float(operation.type)) {
    const Operation round{.opcode = Opcode::Round,
                          .type = operation.source_type,
                          .rounding = operation.rounding,
                          .flags = operation.flags};
    if (operation.type == operation.source_type) return in.emit_result(round, sources);
    sources = {in.compute(round, sources)};
  }
  // The GPU does these conversions by moving bits, which keeps a NaN's payload.
  if (operation.type == Type::F32 && !operation.flags.any()) {
    if (operation.source_type == Type::F32) return in.assign(in.term(0), Type::F32, sources[0]);
    if (operation.source_type == Type::BF16)
      return in.emit_result({Opcode::ShiftLeft, Type::B32}, {sources[0], word(16)});
  }
  if (operation.type == Type::F16) operation.flags.clear(Flag::FlushToZero);
  in.emit_result(operation, sources);
}

}  // namespace

Rules move_rules() { return {{"mov", lower_mov}, {"cvt", lower_cvt}}; }

}  // namespace gpusim::isa::ptx
