// Float instructions that are computed in software, against the host's rounding modes and its C library.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

#include "isa/ir/constant_nans.hpp"
#include "sim/exec/handlers.hpp"
#include "sim/exec/ops/combine.hpp"
#include "sim/exec/ops/fused.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/small_floats.hpp"

namespace gpusim::sim::testing {
namespace {

using isa::Flag;
using isa::Opcode;
using isa::Rounding;
using isa::Type;
using Exact = long double;  // holds every value of every type
using Codes = std::array<Pair, kWarpLanes>;

// GPUSIM_FLOAT_ROWS asks for a longer run.
int row_count() {
  const char* rows = std::getenv("GPUSIM_FLOAT_ROWS");
  return rows != nullptr ? std::stoi(rows) : 40;
}

Codes execute(const isa::Operation& operation, HostSimd simd, const std::array<Codes, 3>& sources) {
  std::array<Row, 8> rows{};
  Wave wave;
  wave.areas[0][static_cast<int>(Area::PerLane)] = rows[0].lanes.data();
  Op op;
  if (!prepare_operation(op, make_instruction(operation, {}, {}), simd)) throw std::logic_error("no handler");
  op.results[0] = {6 * kWarpLanes, Area::PerLane};
  for (Word i = 0; i < sources.size(); ++i) {
    op.sources[i] = {{2 * i * kWarpLanes, Area::PerLane}};
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      wave.word(op.sources[i], lane) = static_cast<Word>(sources[i][lane]);
      wave.word(op.sources[i].next(), lane) = static_cast<Word>(sources[i][lane] >> 32);
    }
  }
  op.run(op, wave, kWholeWarp);
  Codes results;
  for (int lane = 0; lane < kWarpLanes; ++lane) results[lane] = wave.pair(op.results[0], lane);
  return results;
}

struct Layout {
  int exponent_bits, fraction_bits;
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

// Of one element, if the type is a pair.
Layout layout_of(Type type) {
  switch (type) {
    case Type::F64: return {11, 52};
    case Type::F32: return {8, 23};
    case Type::TF32: return {8, 10};
    case Type::BF16:
    case Type::BF16x2: return {8, 7};
    case Type::E5M2x2: return {5, 2};
    case Type::E4M3x2: return {4, 3};
    default: return {5, 10};
  }
}

// Of the low element, if the type is a pair.
Exact value_of(Type type, Pair code) {
  const auto word = static_cast<Word>(code);
  switch (type) {
    case Type::F64: return std::bit_cast<double>(code);
    case Type::F32:
    case Type::TF32: return std::bit_cast<float>(word);
    case Type::BF16:
    case Type::BF16x2: return BrainFloat::decode(word);
    case Type::E5M2x2: return Float8E5M2::decode(word);
    case Type::E4M3x2: return Float8E4M3::decode(word);
    case Type::I64: return static_cast<std::int64_t>(code);
    case Type::U64: return code;
    case Type::I32: return static_cast<std::int32_t>(word);
    case Type::U32: return word;
    default: return Half::decode(word);
  }
}

// Operands that crowd around zero, the subnormals, one, overflow, ties and exact results.
class EdgeOperands {
 public:
  Pair draw(Type type) {
    if (!isa::is_float(type)) return (pattern(64) >> below(64)) * (below(2) == 0 ? 1 : ~Pair{0});
    const Layout layout = layout_of(type);
    const int bias = layout.bias(), top = 2 * bias + 1;
    const std::array centres{0,   0,          bias / 2,   bias,      bias,      bias + bias / 2,
                             top, bias - 126, bias + 127, bias + 15, bias - 14, below(top)};
    const int spread = std::array{0, 2, layout.fraction_bits + 3, 2 * layout.fraction_bits + 5}[below(4)];
    const Pair exponent = std::clamp(centres[below(centres.size())] + below(2 * spread + 1) - spread, 0, top);
    return (Pair(below(2)) << layout.exponent_bits | exponent) << layout.fraction_bits | pattern(layout.fraction_bits);
  }

  // A code that is close to the given one but for its sign, so that sums cancel.
  Pair near(Type type, Pair code) {
    const Layout layout = layout_of(type);
    return code ^ below(4) ^ Pair(below(2)) << (layout.exponent_bits + layout.fraction_bits);
  }

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

 private:
  Pair pattern(int bits) {
    const Pair all = ~Pair{0} >> (64 - bits), one = Pair{1} << below(bits);
    return all & std::array<Pair, 8>{0, all, one, one - 1, -one, one | 1, random_() & -one, random_()}[below(8)];
  }

  std::mt19937_64 random_{22};
};

class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) {
    std::fesetround(rounding == Rounding::Zero   ? FE_TOWARDZERO
                    : rounding == Rounding::Down ? FE_DOWNWARD
                    : rounding == Rounding::Up   ? FE_UPWARD
                                                 : FE_TONEAREST);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() { std::fesetround(FE_TONEAREST); }
};

// `volatile` keeps the arithmetic between the changes of mode.
template <class Real>
Exact host_arithmetic(Opcode opcode, Exact first, Exact second, Exact third) {
  const volatile Real a = first, b = second, c = third;
  const volatile Real result = opcode == Opcode::Add    ? a + b
                               : opcode == Opcode::Sub  ? a - b
                               : opcode == Opcode::Mul  ? a * b
                               : opcode == Opcode::Mad  ? std::fma(a, b, c)
                               : opcode == Opcode::Div  ? a / b
                               : opcode == Opcode::Sqrt ? std::sqrt(a)
                                                        : 1 / a;
  return result;
}

// In the host's current mode.
Exact host_rounded(Type type, Exact value) {
  if (type == Type::F64) return static_cast<double>(value);
  if (type == Type::F32) return static_cast<float>(value);
  if (value == 0 || !std::isfinite(value)) return value;
  const Layout layout = layout_of(type);
  const int unit = std::max(std::ilogb(value), 1 - layout.bias()) - layout.fraction_bits;
  const Exact rounded = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  const Exact largest =
      type == Type::E4M3x2 ? 448 : std::ldexp(2 - std::ldexp(1.0, -layout.fraction_bits), layout.bias());
  if (std::abs(rounded) <= largest) return rounded;
  const volatile auto overflowed = static_cast<float>(std::copysign(Exact{1e300}, value));
  return std::copysign(std::isinf(overflowed) ? Exact{INFINITY} : largest, value);
}

Exact expected(const isa::Operation& operation, Pair a, Pair b, Pair c) {
  const auto flushed = [&](Type type, Exact value) {
    const bool flushes = type == Type::F32 && operation.flags.has(Flag::FlushToZero) && std::abs(value) < 0x1p-126;
    return flushes ? std::copysign(Exact{0}, value) : value;
  };
  const Type type = operation.type, from = operation.opcode == Opcode::Convert ? operation.source_type : type;
  const auto source = [&](Pair code) { return flushed(from, value_of(from, code)); };
  const HostRounding mode(operation.rounding);
  const auto arithmetic = type == Type::F32 ? host_arithmetic<float> : host_arithmetic<double>;
  // A pair is converted from two sources, of which the second fills the low element.
  const bool takes_two = from == Type::F32 && name_of(type).ends_with("x2");
  // Rounding twice in one direction is rounding once.
  const auto rounded = [&](Exact scale) {
    if (operation.opcode == Opcode::Convert) return host_rounded(type, scale * source(takes_two ? b : a));
    if (operation.opcode == Opcode::Reciprocal) return host_rounded(type, arithmetic(Opcode::Div, scale, source(a), 0));
    return host_rounded(type, arithmetic(operation.opcode, scale * source(a), source(b), scale * source(c)));
  };
  // .ftz looks at the result as it would be with no lower limit on the exponent. A tiny sum is exact anyway.
  const bool may_be_tiny = std::abs(rounded(1)) == 0x1p-126 && !is_one_of(operation.opcode, {Opcode::Add, Opcode::Sub});
  const Exact result = may_be_tiny && flushed(type, rounded(2) / 2) == 0 ? 0 * rounded(1) : flushed(type, rounded(1));
  if (operation.flags.has(Flag::Saturate)) return result > 0 ? std::min(result, Exact{1}) : 0;
  return type == Type::E4M3x2 && std::isinf(result) ? NAN : result;
}

bool is_same(Exact a, Exact b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }

void expect_matches_host(const isa::Operation& operation, EdgeOperands& operands, int rows) {
  const Type type = operation.type, from = operation.opcode == Opcode::Convert ? operation.source_type : type;
  for (int row = 0; row < rows; ++row) {
    std::array<Codes, 3> sources;
    for (Codes& codes : sources) std::ranges::generate(codes, [&] { return operands.draw(from); });
    auto& [a, b, c] = sources;
    if (operation.opcode == Opcode::Mad && row % 2 == 0) {
      const Codes products = execute({.opcode = Opcode::Mul, .type = type}, HostSimd::Baseline, sources);
      std::ranges::transform(products, c.begin(), [&](Pair code) { return operands.near(type, code); });
    } else if (operation.opcode != Opcode::Convert && row % 4 == 1) {
      std::ranges::transform(a, b.begin(), [&](Pair code) { return operands.near(type, code); });
    }
    const Codes results = execute(operation, HostSimd::Baseline, sources);
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const Exact wanted = expected(operation, a[lane], b[lane], c[lane]), got = value_of(type, results[lane]);
      ASSERT_TRUE(is_same(got, wanted)) << mnemonic(operation) << std::hex << " of " << a[lane] << ", " << b[lane]
                                        << ", " << c[lane] << std::hexfloat << " gives " << got << ", not " << wanted;
    }
    for (const HostSimd simd : {HostSimd::Avx2, HostSimd::Avx512}) {
      if (simd > best_host_simd()) continue;
      ASSERT_EQ(execute(operation, simd, sources), results) << mnemonic(operation);
    }
  }
}

void expect_every_direction_matches(isa::Operation operation, EdgeOperands& operands) {
  for (const Rounding rounding : {Rounding::Zero, Rounding::Down, Rounding::Up}) {
    operation.rounding = rounding;
    operation.flags = {};
    expect_matches_host(operation, operands, row_count());
    for (const Flag flag : {Flag::FlushToZero, Flag::Saturate}) {
      operation.flags = flag;
      if (flag == Flag::Saturate || operation.type == Type::F32)
        expect_matches_host(operation, operands, row_count() / 4);
    }
  }
}

TEST(DirectedRounding, ArithmeticMatchesTheHostsModes) {
  using enum Opcode;
  EdgeOperands operands;
  for (const Type type : {Type::F64, Type::F32, Type::F16, Type::F16x2, Type::BF16, Type::BF16x2}) {
    for (const Opcode opcode : {Add, Sub, Mul, Mad, Div, Reciprocal, Sqrt})
      expect_every_direction_matches({.opcode = opcode, .type = type}, operands);
  }
}

// An H100 gave these.
TEST(FlushToZero, TakesWhatRoundsToANormalOnlyAmongTheSubnormals) {
  struct Case {
    Opcode opcode;
    Rounding rounding;
    Pair a, b, c;
    Word result;
  };
  for (const Case& one : {
           Case{Opcode::Mul, Rounding::Nearest, 0x2012'8D86, 0x1FDF'977B, 0, 0},
           Case{Opcode::Mul, Rounding::Nearest, 0x2023'7B18, 0x1FC8'707C, 0, 0x0080'0000},
           Case{Opcode::Mad, Rounding::Nearest, 0x2002'DF9D, 0x207A'6113, 0x8080'0000, 0},
           Case{Opcode::Div, Rounding::Nearest, 0xA07F'FFFF, 0x5F80'0000, 0, 0x8000'0000},
           Case{Opcode::Convert, Rounding::Nearest, 0x380F'FFFF'E782'5880, 0, 0, 0},
           Case{Opcode::Mul, Rounding::Up, 0x2056'FB8B, 0x1F98'6BF0, 0, 0},
           Case{Opcode::Mul, Rounding::Up, 0x2012'8D86, 0x1FDF'977B, 0, 0x0080'0000},
           Case{Opcode::Mad, Rounding::Up, 0x200A'F144, 0x206B'D6B2, 0x8080'0000, 0},
           Case{Opcode::Div, Rounding::Up, 0x2012'8D86, 0x5F12'8D87, 0, 0},
           Case{Opcode::Convert, Rounding::Up, 0x380F'FFFF'CDBA'D400, 0, 0, 0},
           Case{Opcode::Reciprocal, Rounding::Up, 0x7E80'0001, 0, 0, 0},
       }) {
    std::array<Codes, 3> sources;
    sources[0].fill(one.a), sources[1].fill(one.b), sources[2].fill(one.c);
    const Type from = one.opcode == Opcode::Convert ? Type::F64 : Type::None;
    const isa::Operation operation = {one.opcode, Type::F32, from, {}, one.rounding, {}, Flag::FlushToZero};
    for (const HostSimd simd : {HostSimd::Baseline, best_host_simd()})
      EXPECT_EQ(execute(operation, simd, sources)[0], one.result) << mnemonic(operation) << std::hex << " of " << one.a;
  }
}

TEST(DirectedRounding, ConversionsMatchTheHostsModes) {
  using enum Type;
  EdgeOperands operands;
  const auto check = [&](Type to, Type from) {
    expect_every_direction_matches({.opcode = Opcode::Convert, .type = to, .source_type = from}, operands);
  };
  for (const Type to : {F64, F32, F16, BF16}) {
    for (const Type from : {F64, F32, F16, BF16, I64, U64, I32, U32}) check(to, from);
  }
  for (const Type to : {TF32, F16x2, BF16x2, E4M3x2, E5M2x2}) check(to, F32);
  for (const Type to : {E4M3x2, E5M2x2}) check(to, F16x2);
}

TEST(DirectedRounding, AmdsByteFloatsRoundByTheSignOfTheValue) {
  const auto converted = [](Rounding rounding, float value) {
    const Codes codes = execute({Opcode::Convert, Type::E4M3Z, Type::F32, {}, rounding}, HostSimd::Baseline,
                                {Codes{std::bit_cast<Word>(value)}});
    return Float8Fnuz<3>::decode(codes[0]);
  };
  EXPECT_EQ(converted(Rounding::Up, 1.01F), 1.125F);
  EXPECT_EQ(converted(Rounding::Up, -1.12F), -1);
  EXPECT_EQ(converted(Rounding::Down, -1.01F), -1.125F);
  EXPECT_EQ(converted(Rounding::Zero, 1.12F), 1);
}

TEST(SoftwareFma, MatchesTheHosts) {
  EdgeOperands operands;
  for (const Type type : {Type::F32, Type::F64})
    expect_matches_host({.opcode = Opcode::Mad, .type = type}, operands, 50 * row_count());
}

TEST(SoftwareFma, ShortFactorsNeedNoRoundingToOdd) {
  EdgeOperands operands;
  const auto draw = [&](Word kept) { return std::bit_cast<float>(static_cast<Word>(operands.draw(Type::F32)) & kept); };
  for (int i = 0; i < 2000 * row_count(); ++i) {
    const float a = draw(~0U << kTensorShift), b = draw(~0U << kTensorShift), c = draw(~0U);
    ASSERT_TRUE(is_same(short_fma(a, b, c), std::fma(a, b, c))) << std::hexfloat << a << " " << b << " " << c;
  }
}

TEST(DoubleFunctions, AreWithinFourUnitsInTheLastPlace) {
  const std::array<std::pair<Opcode, Exact (*)(Exact)>, 5> functions{
      {{Opcode::Exp2, exp2l}, {Opcode::Log2, log2l}, {Opcode::Sin, sinl}, {Opcode::Cos, cosl}, {Opcode::Tanh, tanhl}}};
  EdgeOperands operands;
  for (const auto& [opcode, function] : functions) {
    for (int row = 0; row < 10 * row_count(); ++row) {
      Codes codes;
      std::ranges::generate(codes, [&] { return operands.draw(Type::F64); });
      codes[0] = std::bit_cast<Pair>(0x1.6ac5b262ca1ffp+849);  // the double that is nearest to a multiple of pi / 2
      const Codes results = execute({.opcode = opcode, .type = Type::F64}, HostSimd::Baseline, {codes});
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const Exact x = value_of(Type::F64, codes[lane]), wanted = function(x),
                    got = value_of(Type::F64, results[lane]);
        if (is_same(got, static_cast<double>(wanted))) continue;
        ASSERT_TRUE(wanted != 0 &&
                    std::abs(got - wanted) <= std::ldexp(Exact{4}, std::max(std::ilogb(wanted), -1022) - 52))
            << name_of(opcode) << std::hexfloat << " of " << x << " gives " << got << ", not " << wanted;
      }
    }
  }
}

TEST(HostIndependence, AtomicsAndReductionsOrderZerosBySign) {
  for (const float zero : {0.F, -0.F}) {
    EXPECT_TRUE(std::signbit(combine_reals(isa::Mode::Min, zero, -zero)));
    EXPECT_FALSE(std::signbit(combine_reals(isa::Mode::Max, zero, -zero)));
  }
}

TEST(HostIndependence, ConstantNansHaveFixedBits) {
  const auto signalling = std::bit_cast<double>(0x7FF4'0000'2000'0000);
  EXPECT_EQ(std::bit_cast<Pair>(isa::with_fixed_nan(NAN, 0, 0)), 0xFFF8'0000'0000'0000);
  EXPECT_EQ(std::bit_cast<Pair>(isa::with_fixed_nan(-NAN, 1, signalling)), 0x7FFC'0000'2000'0000U);
  EXPECT_EQ(isa::narrowed_bits(signalling), 0x7FE0'0001U);
  EXPECT_EQ(std::bit_cast<Pair>(isa::widened(0xFFA0'0001)), 0xFFFC'0000'2000'0000);
}

}  // namespace
}  // namespace gpusim::sim::testing
