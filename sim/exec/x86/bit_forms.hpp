// Moves, and operations on bits whose table, selector or amount is an immediate.
#pragma once

#include "sim/exec/x86/vector_loop.hpp"

namespace gpusim::sim {
namespace {

Words copy_words(Words a) { return a; }
Pairs copy_pairs(Pairs a) { return a; }
Pairs pack_words(Words low, Words high) { return {low, high}; }
Words choose_words(Truths condition, Words a, Words b) { return b ^ ((a ^ b) & as<Words>(condition.mask)); }
Pairs choose_pairs(Truths condition, Pairs a, Pairs b) {
  return {choose_words(condition, a.low, b.low), choose_words(condition, a.high, b.high)};
}

// The table as an exclusive or of products, which is what a compiler simplifies best once it is known.
Words logic_by_table(Words a, Words b, Words c, Word table) {
  table ^= (table & 0x55) << 1;
  table ^= (table & 0x33) << 2;
  table ^= (table & 0x0F) << 4;
  Words of_c[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) of_c[i] = -(table >> 2 * i & 1) ^ (c & -(table >> (2 * i + 1) & 1));
  return of_c[0] ^ (b & of_c[1]) ^ (a & (of_c[2] ^ (b & of_c[3])));
}
template <Word Table>
Words logic_of(Words a, Words b, Words c) {
  return logic_by_table(a, b, c, Table);
}

// Only whole warps have code for each table.
template <Word... Table>
Handler logic_form(std::uint8_t table, std::integer_sequence<Word, Table...>) {
  static constexpr Handler kForms[] = {
      VectorLoop<logic_of<Table>>::template run_warp<VectorLoop<logic_by_table>::run_masked>...};
  return kForms[table];
}

// For selectors that ask for no byte's sign.
Words permute_bytes(Words low, Words high, Word selectors) {
  const Word nibbles =
      (selectors & 0xF) | (selectors & 0xF0) << 4 | (selectors & 0xF00) << 8 | (selectors & 0xF000) << 12;
  const Word from_low = (nibbles & 0x0303'0303) | (nibbles & 0x0404'0404) << 5;
  Words own_bytes;
  for (int lane = 0; lane < kVectorLanes; ++lane) own_bytes[lane] = lane % 4 * 0x0404'0404;
  return shuffle_bytes(low, own_bytes | from_low) | shuffle_bytes(high, own_bytes | (from_low ^ 0x8080'8080));
}

// These take amounts from 1 to 31.
Words funnel_left_by(Words low, Words high, Word amount) { return high << amount | low >> (32 - amount); }
Words funnel_right_by(Words low, Words high, Word amount) { return low >> amount | high << (32 - amount); }
Words shift_left_by(Words a, Word amount) { return a << amount; }
template <class Vector>
Vector shift_right_by(Vector a, Word amount) {
  return a >> amount;
}
Pairs shift_pairs_left_by(Pairs a, Word amount) { return {a.low << amount, funnel_left_by(a.low, a.high, amount)}; }

Handler move_form(const isa::Instruction& instruction) {
  const int bits = bits_of(instruction.type);
  if (instruction.opcode == isa::Opcode::Pack) return kForm<pack_words>;
  if (instruction.type == isa::Type::Pred) return nullptr;
  if (instruction.opcode == isa::Opcode::Select) return bits == 64 ? kForm<choose_pairs> : kForm<choose_words>;
  if (instruction.sources[0].kind == isa::OperandKind::Special || moves_predicate(instruction)) return nullptr;
  return bits == 64 ? kForm<copy_pairs> : kForm<copy_words>;
}

Handler form_with_immediate(const isa::Operation& operation, std::uint64_t last) {
  using enum isa::Opcode;
  if (operation.opcode == Logic3) return logic_form(last, std::make_integer_sequence<Word, 256>());
  if (operation.opcode == Permute) return (last & 0x8888) == 0 ? kForm<permute_bytes> : nullptr;
  if (last == 0 || last >= 32) return nullptr;
  const int bits = bits_of(operation.type);
  switch (operation.opcode) {
    case FunnelLeft: return kForm<funnel_left_by>;
    case FunnelRight: return kForm<funnel_right_by>;
    case ShiftLeft: return bits == 32 ? kForm<shift_left_by> : bits == 64 ? kForm<shift_pairs_left_by> : nullptr;
    case ShiftRight:
      return bits != 32                  ? nullptr
             : is_signed(operation.type) ? kForm<shift_right_by<Ints>>
                                         : kForm<shift_right_by<Words>>;
    default: return nullptr;
  }
}

}  // namespace
}  // namespace gpusim::sim
