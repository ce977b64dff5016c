#include "sim/exec/jit/lower_integers.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

// So that the host's signed comparison orders unsigned words.
Lanes ordered(Lanes a, bool is_signed) { return is_signed ? a : a ^ 0x8000'0000; }
Lanes is_less(Lanes a, Lanes b, bool is_signed) {
  return ordered(b, is_signed).apply(LaneOp::Greater, ordered(a, is_signed));
}
Lanes is_less(LanePairs a, LanePairs b, bool is_signed) {
  return is_less(a.high, b.high, is_signed) | (a.high.equals(b.high) & is_less(a.low, b.low, false));
}
Lanes are_equal(Lanes a, Lanes b) { return a.equals(b); }
Lanes are_equal(LanePairs a, LanePairs b) { return a.low.equals(b.low) & a.high.equals(b.high); }

// One of the three outcomes differs from the other two, unless all are alike.
template <class Value>
bool lower_comparison(RowValues& rows, const Op& op, Value a, Value b) {
  const Modifiers& when = op.modifiers;
  const bool has_sign = is_signed(op.operation.type);
  const Lanes holds = when.if_less == when.if_greater
                          ? (are_equal(a, b) & (when.if_equal ^ when.if_less)) ^ when.if_less
                      : when.if_less == when.if_equal ? is_less(b, a, has_sign) ^ when.if_less
                                                      : is_less(a, b, has_sign) ^ when.if_greater;
  rows.set_truth(op.results[0], holds & rows.truth(op.sources[2]));
  return true;
}

// Shannon's expansion of a truth table, whose index has the first of the inputs as its top bit.
Lanes logic_of(Word table, std::span<const Lanes> inputs) {
  const Lanes first = inputs.front();
  const Word half = 1U << (inputs.size() - 1), all = (1U << half) - 1, if_clear = table & all, if_set = table >> half;
  const auto rest = [&](Word part) {
    return part == 0 || part == all ? first.like(part == 0 ? 0 : ~0U) : logic_of(part, inputs.subspan(1));
  };
  if (if_set == 0) return ~first & rest(if_clear);
  if (if_set == all) return first | rest(if_clear);
  return rest(if_clear) ^ (first & rest(if_clear ^ if_set));
}

// For selectors that ask for no byte's sign.
Lanes permuted(Lanes low, Lanes high, Word selectors) {
  const auto bytes_of = [&](Lanes source, Word side) {
    EightWords picks{};
    for (Word byte = 0; byte < sizeof picks; ++byte) {
      const Word nibble = selectors >> byte % 4 * 4;
      picks[byte / 4] |= ((nibble & 4) == side ? (byte & 12) | (nibble & 3) : 0x80) << byte % 4 * 8;
    }
    return source.apply(LaneOp::ShuffleBytes, source.constant(picks));
  };
  return bytes_of(low, 0) | bytes_of(high, 4);
}

std::optional<Lanes> bits_result(const Op& op, Lanes a, Lanes b, Lanes c, std::optional<Word> table) {
  const Lanes amount = op.operation.flags.has(isa::Flag::Clamp) ? c.apply(LaneOp::MinUnsigned, 32) : c & 31;
  const Lanes rest = a.like(32) - amount;
  const Word selectors = c.word().value_or(~0U);
  switch (op.operation.opcode) {
    case Opcode::FunnelLeft: return b << amount | a >> rest;
    case Opcode::FunnelRight: return a >> amount | b << rest;
    case Opcode::Permute: return (selectors & 0x8888) == 0 ? std::optional(permuted(a, b, selectors)) : std::nullopt;
    default: return table ? std::optional(logic_of(*table & 0xFF, std::array{a, b, c})) : std::nullopt;
  }
}

LaneLongs wide_product(Lanes a, Lanes b, bool is_signed) {
  const LaneOp multiply = is_signed ? LaneOp::MulEvenSigned : LaneOp::MulEvenUnsigned;
  const LaneLongs left = as_longs({a, a}), right = as_longs({b, b});
  return {left.first.apply(multiply, right.first), left.second.apply(multiply, right.second)};
}

std::optional<Lanes> word_result(const isa::Operation& operation, Lanes a, Lanes b, Lanes c) {
  const bool has_sign = is_signed(operation.type);
  switch (operation.opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Add3: return a + b + c;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Mad: return a * b + c;
    case Opcode::MulHigh: return as_pairs(wide_product(a, b, has_sign)).high;
    case Opcode::Neg: return a.like(0) - a;
    case Opcode::Abs: return has_sign ? a.select(a.like(0) - a, a) : a;
    case Opcode::Min: return a.apply(has_sign ? LaneOp::MinSigned : LaneOp::MinUnsigned, b);
    case Opcode::Max: return a.apply(has_sign ? LaneOp::MaxSigned : LaneOp::MaxUnsigned, b);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    case Opcode::ShiftLeft: return a << b;
    case Opcode::ShiftRight: return has_sign ? a.apply(LaneOp::ShiftRightSigned, b) : a >> b;
    default: return std::nullopt;
  }
}

bool lower_words(RowValues& rows, const Op& op, Lanes a, Lanes b) {
  const Opcode opcode = op.operation.opcode;
  const bool has_sign = is_signed(op.operation.type);
  if (opcode == Opcode::Compare) return lower_comparison(rows, op, a, b);
  if (opcode == Opcode::MadWide) {
    const LaneLongs product = wide_product(a, b, has_sign), c = rows.longs(op.sources[2]);
    rows.set_longs(op.results[0],
                   {product.first.apply(LaneOp::AddLongs, c.first), product.second.apply(LaneOp::AddLongs, c.second)});
    return true;
  }
  if (opcode == Opcode::AddCarry || opcode == Opcode::SubBorrow) {
    const bool adds = opcode == Opcode::AddCarry;
    const Lanes carry = rows.truth(op.sources[2]), result = adds ? a + b - carry : a - b + carry;
    rows.set_word(op.results[0], result);
    rows.set_truth(op.results[1], (adds ? (a & b) | ((a | b) & ~result) : (~a & b) | (~(a ^ b) & result)).signs());
    return true;
  }
  std::optional<Lanes> result = word_result(op.operation, a, b, rows.word(op.sources[2]));
  if (!result) return false;
  const bool rectifies = op.modifiers.relu != 0 && has_sign && (opcode == Opcode::Min || opcode == Opcode::Max);
  rows.set_word(op.results[0], rectifies ? result->apply(LaneOp::MaxSigned, 0) : *result);
  return true;
}

LanePairs sum_of(LanePairs a, LanePairs b) {
  const Lanes low = a.low + b.low;
  return {low, a.high + b.high - is_less(low, b.low, false)};
}
LanePairs difference_of(LanePairs a, LanePairs b) {
  return {a.low - b.low, a.high - b.high + is_less(a.low, b.low, false)};
}
LanePairs product_of(LanePairs a, LanePairs b) {
  const LanePairs lows = as_pairs(wide_product(a.low, b.low, false));
  return {lows.low, lows.high + a.low * b.high + a.high * b.low};
}

// Of the two amounts that cross between the words, one is past 31 or has wrapped round, and so shifts every bit out.
LanePairs shifted_left(LanePairs a, Lanes amount) {
  return {a.low << amount, a.high << amount | a.low >> (amount.like(32) - amount) | a.low << (amount - 32)};
}
LanePairs shifted_right(LanePairs a, Lanes amount, bool is_signed) {
  const Lanes signs = is_signed ? a.high.signs() : amount.like(0), low = a.low ^ signs, high = a.high ^ signs;
  return {(low >> amount | high << (amount.like(32) - amount) | high >> (amount - 32)) ^ signs, high >> amount ^ signs};
}

std::optional<LanePairs> pair_result(RowValues& rows, const Op& op, LanePairs a, LanePairs b) {
  switch (op.operation.opcode) {
    case Opcode::Add: return sum_of(a, b);
    case Opcode::Add3: return sum_of(sum_of(a, b), rows.pairs(op.sources[2]));
    case Opcode::Sub: return difference_of(a, b);
    case Opcode::Mul: return product_of(a, b);
    case Opcode::Mad: return sum_of(product_of(a, b), rows.pairs(op.sources[2]));
    case Opcode::And: return LanePairs{a.low & b.low, a.high & b.high};
    case Opcode::Or: return LanePairs{a.low | b.low, a.high | b.high};
    case Opcode::Xor: return LanePairs{a.low ^ b.low, a.high ^ b.high};
    case Opcode::Not: return LanePairs{~a.low, ~a.high};
    case Opcode::ShiftLeft: return shifted_left(a, b.low);
    case Opcode::ShiftRight: return shifted_right(a, b.low, is_signed(op.operation.type));
    default: return std::nullopt;
  }
}

bool lower_pairs(RowValues& rows, const Op& op, LanePairs a, LanePairs b) {
  if (op.operation.opcode == Opcode::Compare) return lower_comparison(rows, op, a, b);
  const std::optional<LanePairs> result = pair_result(rows, op, a, b);
  if (result) rows.set_pairs(op.results[0], *result);
  return result.has_value();
}

}  // namespace

bool lower_integers(RowValues& rows, const Op& op) {
  using enum isa::Type;
  const Lanes a = rows.word(op.sources[0]), b = rows.word(op.sources[1]);
  if (is_one_of(op.operation.opcode, {Opcode::Logic3, Opcode::Permute, Opcode::FunnelLeft, Opcode::FunnelRight})) {
    const std::optional<Lanes> result =
        bits_result(op, a, b, rows.word(op.sources[2]), rows.word(op.sources[3]).word());
    if (result) rows.set_word(op.results[0], *result);
    return result.has_value();
  }
  if (op.modifiers.saturate != 0) return false;
  switch (op.operation.type) {
    case B32:
    case U32:
    case I32: return lower_words(rows, op, a, b);
    case B64:
    case U64:
    case I64: return lower_pairs(rows, op, rows.pairs(op.sources[0]), rows.pairs(op.sources[1]));
    default: return false;
  }
}

}  // namespace gpusim::sim
