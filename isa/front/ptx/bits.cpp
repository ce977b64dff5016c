#include "isa/front/ptx/bits.hpp"

#include <array>

namespace gpusim::isa::ptx {
namespace {

constexpr std::uint32_t kAllBits = ~0U;

void lower_cnot(Lowering& in) {
  const Type type = in.take_type();
  const Operand is_zero = in.compare(Mode::Eq, type, in.source(1, type), constant(type, 0));
  in.emit_result({Opcode::Select, bits_type(type)}, {is_zero, constant(type, 1), constant(type, 0)});
}

void lower_lop3(Lowering& in) {
  const std::string_view combine = in.take_any({"and", "or"});
  Operands sources = in.sources(1, 3, in.take_type());
  sources.push_back(word(in.immediate(4) & 0xFF));
  const Operand bits = in.u32(Opcode::Logic3, sources);
  const auto [to, flag] = in.sides(in.term(0));
  if (!combine.empty()) {
    in.emit({combine == "and" ? Opcode::And : Opcode::Or, Type::Pred}, {in.result(flag, Type::Pred)},
            {in.compare(Mode::Ne, Type::U32, bits, word(0)), in.source(5, Type::Pred)});
  }
  in.assign(to, Type::U32, bits);
}

void lower_shf(Lowering& in) {
  Operation operation{in.require_any({"l", "r"}) == "l" ? Opcode::FunnelLeft : Opcode::FunnelRight, in.take_type()};
  if (in.require_any({"wrap", "clamp"}) == "clamp") operation.flags.set(Flag::Clamp);
  in.emit_result(operation, in.sources(1, 3, Type::U32));
}

void lower_bfind(Lowering& in) {
  const Type type = in.take_type();
  const int top = bits_of(type) - 1;
  Operand value = in.source(1, type);
  if (is_signed(type))
    value = in.compute(Opcode::Xor, type, {value, in.compute(Opcode::ShiftRight, type, {value, word(top)})});
  const Operand zeros = in.compute(Opcode::LeadingZeros, type, {value});
  if (!in.take("shiftamt")) return in.emit_result({Opcode::Sub, Type::U32}, {word(top), zeros});
  in.emit_result({Opcode::Select, Type::B32},
                 {in.compare(Mode::Gt, Type::U32, zeros, word(top)), word(kAllBits), zeros});
}

// A binary search by population counts, on the reversed mask if the search goes down.
void lower_fns(Lowering& in) {
  in.take_type();
  const Operand mask = in.source(1, Type::U32);
  const Operand base = in.source(2, Type::U32);
  const Operand offset = in.source(3, Type::I32);
  const Operand down = in.compare(Mode::Lt, Type::I32, offset, word(0));
  const Operand stays = in.compare(Mode::Eq, Type::I32, offset, word(0));
  const auto mirrored = [&](Operand bit) {
    return in.select(Type::U32, down, in.u32(Opcode::Sub, {word(31), bit}), bit);
  };
  const Operand reach =
      in.u32(Opcode::ShiftLeft, {in.select(Type::U32, stays, word(1), word(kAllBits)), mirrored(base)});
  const Operand bits =
      in.u32(Opcode::And, {in.select(Type::U32, down, in.u32(Opcode::BitReverse, {mask}), mask), reach});
  const Operand wanted = in.u32(Opcode::Max, {in.compute(Opcode::Abs, Type::I32, {offset}), word(1)});
  const auto too_few = [&](Operand among) {
    return in.compare(Mode::Lt, Type::U32, in.u32(Opcode::PopCount, {among}), wanted);
  };
  Operand found = word(0);
  for (int step = 16; step > 0; step /= 2) {
    const Operand further = in.u32(Opcode::Add, {found, word(step)});
    found = in.select(Type::U32, too_few(in.u32(Opcode::BitExtract, {bits, word(0), further})), further, found);
  }
  in.emit_result({Opcode::Select, Type::B32}, {too_few(bits), word(kAllBits), mirrored(found)});
}

Operand bit_count(Lowering& in, std::size_t index, bool wraps) {
  return in.u32(wraps ? Opcode::And : Opcode::Min, {in.source(index, Type::U32), word(wraps ? 31 : 32)});
}

void lower_bmsk(Lowering& in) {
  const bool wraps = in.require_any({"wrap", "clamp"}) == "wrap";
  in.emit_result({Opcode::BitInsert, in.take_type()},
                 {word(kAllBits), word(0), bit_count(in, 1, wraps), bit_count(in, 2, wraps)});
}

void lower_szext(Lowering& in) {
  const bool wraps = in.require_any({"wrap", "clamp"}) == "wrap";
  in.emit_result({Opcode::BitExtract, in.take_type()}, {in.source(1, Type::U32), word(0), bit_count(in, 2, wraps)});
}

void lower_prmt(Lowering& in) {
  // For each named mode, the four selectors that the low two bits of c choose among, the first lowest.
  constexpr auto kModes = std::to_array<std::pair<std::string_view, std::uint64_t>>({
      {"f4e", 0x6543'5432'4321'3210},
      {"b4e", 0x0123'7012'6701'5670},
      {"rc8", 0x3333'2222'1111'0000},
      {"ecl", 0x3333'3222'3211'3210},
      {"ecr", 0x3210'2210'1110'0000},
      {"rc16", 0x3232'1010'3232'1010},
  });
  Operands sources = in.sources(1, 3, in.take_type());
  for (const auto& [mode, selectors] : kModes) {
    if (!in.take(mode)) continue;
    const Operand shift = in.u32(Opcode::ShiftLeft, {in.u32(Opcode::And, {sources[2], word(3)}), word(4)});
    sources[2] = in.unpack(in.compute(Opcode::ShiftRight, Type::U64, {constant(Type::U64, selectors), shift})).first;
  }
  in.emit_result({Opcode::Permute, Type::B32}, sources);
}

}  // namespace

Rules bit_rules() {
  return {
      {"and", lower_directly<Opcode::And>},
      {"or", lower_directly<Opcode::Or>},
      {"xor", lower_directly<Opcode::Xor>},
      {"not", lower_directly<Opcode::Not>},
      {"shl", lower_directly<Opcode::ShiftLeft>},
      {"shr", lower_directly<Opcode::ShiftRight>},
      {"popc", lower_directly<Opcode::PopCount>},
      {"clz", lower_directly<Opcode::LeadingZeros>},
      {"brev", lower_directly<Opcode::BitReverse>},
      {"bfe", lower_directly<Opcode::BitExtract>},
      {"bfi", lower_directly<Opcode::BitInsert>},
      {"cnot", lower_cnot},
      {"lop3", lower_lop3},
      {"shf", lower_shf},
      {"bfind", lower_bfind},
      {"fns", lower_fns},
      {"bmsk", lower_bmsk},
      {"szext", lower_szext},
      {"prmt", lower_prmt},
  };
}

}  // namespace gpusim::isa::ptx
