#include "sim/exec/jit/lower_floats.hpp"

#include "sim/exec/jit/reals.hpp"
#include "sim/exec/ops/directed_rounding.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Type;

Reals zero_where(Lanes condition, Reals single) { return {single.bits & ~(condition >> 1)}; }
Reals flushed_as_asked(const Op& op, Reals single) {
  return op.modifiers.flush != 0 ? zero_where((single.bits & 0x7F80'0000).equals(0), single) : single;
}

// -0 counts as less than +0, and a NaN loses.
Reals extreme_of(Reals a, Reals b, bool is_least) {
  const Lanes if_equal = is_least ? a.bits | b.bits : a.bits & b.bits;
  const Reals if_apart = b.apply(is_least ? LaneOp::LesserReal : LaneOp::GreaterReal, a);
  return a.like(a.is_nan().select(b.bits, a.equals(b).select(if_equal, if_apart.bits)));
}

std::optional<Reals> real_result(Opcode opcode, Reals a, Reals b, Reals c) {
  switch (opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Mad: return c.apply(LaneOp::MadReals, a, b);
    case Opcode::Div: return a / b;
    case Opcode::Neg: return -a;
    case Opcode::Abs: return a.magnitude();
    case Opcode::Min: return extreme_of(a, b, true);
    case Opcode::Max: return extreme_of(a, b, false);
    case Opcode::Reciprocal: return a.like(1) / a;
    case Opcode::Sqrt: return a.apply(LaneOp::SqrtReals);
    case Opcode::Rsqrt: return a.like(1) / a.apply(LaneOp::SqrtReals);
    default: return std::nullopt;
  }
}

bool lower_singles(RowValues& rows, const Op& op) {
  const Opcode opcode = op.operation.opcode;
  const auto source = [&](int index) { return flushed_as_asked(op, {rows.single(op.sources[index])}); };
  const Reals a = source(0), b = source(1), c = source(2);
  if (opcode == Opcode::Compare) {
    rows.set_truth(op.results[0], a.compare(op.modifiers, b) & rows.truth(op.sources[2]));
    return true;
  }
  const std::optional<Reals> exact = real_result(opcode, a, b, c);
  if (!exact) return false;
  // As flushed_if_tiny(), which takes every subnormal result too.
  const bool may_round_up = op.modifiers.flush != 0 && is_one_of(opcode, {Opcode::Mul, Opcode::Mad, Opcode::Div});
  const std::optional<Reals> doubled = may_round_up ? real_result(opcode, a + a, b, c + c) : std::nullopt;
  Reals result =
      doubled ? zero_where(doubled->magnitude().is_less_than(a.like(0x1p-125)), *exact) : flushed_as_asked(op, *exact);
  if (op.modifiers.saturate != 0)
    result = result.apply(LaneOp::GreaterReal, a.like(0)).apply(LaneOp::LesserReal, a.like(1));
  rows.set_single(op.results[0], result.bits);
  return true;
}

bool lower_doubles(RowValues& rows, const Op& op) {
  const LaneLongs a = rows.doubles(op.sources[0]), b = rows.doubles(op.sources[1]), c = rows.doubles(op.sources[2]);
  if (op.operation.opcode == Opcode::Compare) {
    const LaneLongs holds{Reals{a.first, true}.compare(op.modifiers, {b.first, true}),
                          Reals{a.second, true}.compare(op.modifiers, {b.second, true})};
    rows.set_truth(op.results[0], as_pairs(holds).low & rows.truth(op.sources[2]));
    return true;
  }
  const auto result_of = [&](Lanes LaneLongs::*part) {
    return real_result(op.operation.opcode, {a.*part, true}, {b.*part, true}, {c.*part, true});
  };
  const std::optional<Reals> first = result_of(&LaneLongs::first), second = result_of(&LaneLongs::second);
  if (!first || !second) return false;
  rows.set_doubles(op.results[0], {first->bits, second->bits});
  return true;
}

// As odd_sum().
Reals sum_rounded_to_odd(Reals a, Reals b) {
  const Reals sum = a + b, of_b = sum - a, error = (a - (sum - of_b)) + (b - of_b);
  const Lanes odd = (sum.bits - ((sum.bits ^ error.bits) >> 31)) | 1;
  return {a.like(0).is_less_than(error.magnitude()).select(odd, sum.bits)};
}

Lanes nearest_halves_of(Reals singles) { return singles.canonical().apply(LaneOp::SinglesToHalves); }

bool lower_halves(RowValues& rows, const Op& op) {
  const Opcode opcode = op.operation.opcode;
  if (!is_one_of(opcode, {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Mad})) return false;
  const auto result_of = [&](bool is_upper) {
    const auto source = [&](int index) {
      const Lanes codes = rows.word(op.sources[index]);
      return Reals{(is_upper ? codes.apply(LaneOp::UpperBytes) : codes).apply(LaneOp::HalvesToSingles)};
    };
    const Reals a = source(0), b = source(1), c = source(2);
    return nearest_halves_of(opcode == Opcode::Mad ? sum_rounded_to_odd(a * b, c)
                                                   : real_result(opcode, a, b, c).value_or(a));
  };
  const Lanes codes = result_of(false).apply(LaneOp::JoinBytes, result_of(true));
  rows.set_word(op.results[0], op.operation.type == Type::F16x2 ? codes : codes & 0xFFFF);
  return true;
}

// In the upper half.
Lanes nearest_bfloats_of(Reals singles) {
  const Lanes bits = singles.bits;
  return singles.is_nan().select(kSingleNan, bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF'0000;
}

LaneLongs widened(Lanes words, LaneOp conversion) {
  const Lanes in_order = words.apply(LaneOp::SwapMiddleLongs);
  return {in_order.apply(conversion), in_order.apply(LaneOp::UpperBytes).apply(conversion)};
}

std::optional<Lanes> to_singles(Type from, Lanes a) {
  const auto of_ints = [](Lanes ints) { return Reals{ints.apply(LaneOp::IntsToSingles)}; };
  constexpr Word kFirstLowHalves = 0x0504'0100, kLastLowHalves = 0x0D0C'0908;
  switch (from) {
    case Type::I32: return of_ints(a).bits;
    // Both parts are exact, so the sum is rounded once.
    case Type::U32: return (of_ints(a >> 16) * Reals{a}.like(0x1p16) + of_ints(a & 0xFFFF)).bits;
    case Type::BF16: return a << 16;
    case Type::F16:
      return a.apply(LaneOp::ShuffleBytes, a.long_constant(kFirstLowHalves, kLastLowHalves))
          .apply(LaneOp::SwapMiddleLongs)
          .apply(LaneOp::HalvesToSingles);
    default: return std::nullopt;
  }
}

std::optional<Lanes> to_small_floats(Type to, Reals a, Reals b) {
  const auto half_of = [](Reals single) { return nearest_halves_of(single).apply(LaneOp::ShortsToWords); };
  switch (to) {
    case Type::F16: return half_of(a);
    case Type::F16x2: return half_of(a) << 16 | half_of(b);
    case Type::BF16: return nearest_bfloats_of(a) >> 16;
    case Type::BF16x2: return nearest_bfloats_of(a) | nearest_bfloats_of(b) >> 16;
    default: return std::nullopt;
  }
}

Lanes truncated(Reals a) {
  const Lanes is_too_high = a.compare({.if_equal = ~0U, .if_greater = ~0U}, a.like(0x1p31));
  return (a.bits.apply(LaneOp::SinglesToInts) ^ is_too_high) & ~a.is_nan();
}

bool is_long_integer(Type type) { return isa::is_integer(type) && bits_of(type) == 64; }

}  // namespace

bool lower_floats(RowValues& rows, const Op& op) {
  const Modifiers& modifiers = op.modifiers;
  if (is_directed(op.operation.rounding) || (modifiers.relu | modifiers.propagate_nan) != 0) return false;
  if (op.operation.type == Type::F32) return lower_singles(rows, op);
  if ((modifiers.flush | modifiers.saturate) != 0) return false;
  if (op.operation.type == Type::F64) return lower_doubles(rows, op);
  return (op.operation.type == Type::F16 || op.operation.type == Type::F16x2) && lower_halves(rows, op);
}

bool lower_conversion(RowValues& rows, const Op& op) {
  const Type to = op.operation.type, from = op.operation.source_type;
  const RowRef result = op.results[0];
  const Lanes word = rows.word(op.sources[0]);
  const Reals single{rows.single(op.sources[0])};
  // .ftz and .sat change nothing here.
  if (from == Type::F32 && to == Type::I32 && op.operation.rounding == isa::Rounding::Zero) {
    rows.set_word(result, truncated(single));
    return true;
  }
  if (op.operation.flags.any() || is_directed(op.operation.rounding)) return false;
  if (is_long_integer(to) && (from == Type::I32 || from == Type::U32)) {
    rows.set_pairs(result, {word, from == Type::I32 ? word.signs() : word.like(0)});
  } else if (is_long_integer(from) && (to == Type::I32 || to == Type::U32)) {
    rows.set_word(result, word);
  } else if (to == Type::F64 && from == Type::I32) {
    rows.set_longs(result, widened(word, LaneOp::IntsToDoubles));
  } else if (to == Type::F64 && from == Type::F32) {
    rows.set_doubles(result, widened(single.bits, LaneOp::SinglesToDoubles));
  } else if (const std::optional<Lanes> singles = to == Type::F32 ? to_singles(from, word) : std::nullopt) {
    isa::is_integer(from) ? rows.set_word(result, *singles) : rows.set_single(result, *singles);
  } else if (const std::optional<Lanes> codes =
                 from == Type::F32 ? to_small_floats(to, single, {rows.single(op.sources[1])}) : std::nullopt) {
    rows.set_word(result, *codes);
  } else {
    return false;
  }
  return true;
}

}  // namespace gpusim::sim
