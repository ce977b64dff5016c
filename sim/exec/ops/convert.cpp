#include "sim/exec/ops/convert.hpp"

#include <utility>

#include "sim/exec/ops/directed_rounding.hpp"
#include "sim/exec/ops/float_kinds.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

// 8- and 16-bit integers are the 32-bit ones with spare bits.
template <class T>
struct IntegerSide {
  using Stored = T;
  static constexpr bool kCommon = true;

  static T in(const Modifiers& modifiers, T value) { return extended(value, modifiers.spare_source_bits); }

  template <class Value>
  static T out(const Modifiers& modifiers, Value value) {
    const Word spare = sizeof(T) == 8 ? 0 : modifiers.spare_result_bits;
    const T least = std::numeric_limits<T>::min() >> spare;
    const T most = std::numeric_limits<T>::max() >> spare;
    if constexpr (std::is_integral_v<Value>) {
      const T saturated = std::cmp_less(value, least) ? least : std::cmp_greater(value, most) ? most : T(value);
      return modifiers.saturate != 0 ? saturated : extended(T(value), spare);
    } else {
      const Value whole = rounded_to_whole(modifiers, value);
      const bool too_low = whole <= static_cast<Value>(least);
      const bool too_high = whole >= static_cast<Value>(most);
      const T inside = static_cast<T>(too_low || too_high || std::isnan(value) ? 0 : whole);
      // Where either side has 64 bits, the GPU turns NaN into the top bit alone.
      const T for_nan = sizeof(T) == 8 || sizeof(Value) == 8 ? (std::is_signed_v<T> ? least : most / 2 + 1) : 0;
      return std::isnan(value) ? for_nan : too_low ? least : too_high ? most : inside;
    }
  }

 private:
  static T extended(T value, Word spare) {
    return sizeof(T) == 8 ? value : T(std::make_unsigned_t<T>(value) << spare) >> spare;
  }
};

// .ftz applies to f32 only.
struct SingleSide {
  using Stored = float;
  static constexpr bool kCommon = true;
  static float in(const Modifiers& modifiers, float value) { return flushed(modifiers, value); }
  template <class Value>
  static float out(const Modifiers& modifiers, Value value) {
    const auto nearest = static_cast<float>(value);
    if constexpr (std::is_same_v<Value, double>)
      return limited(modifiers, flushed_if_tiny(modifiers, nearest, static_cast<float>(2 * value)));
    return limited(modifiers, flushed(modifiers, nearest));
  }
  static float directed(const Modifiers& modifiers, double value) {
    return flushed_if_tiny(modifiers, directed_to_single(modifiers, value), directed_to_single(modifiers, 2 * value));
  }
};

struct DoubleSide {
  using Stored = double;
  static constexpr bool kCommon = true;
  static double in(const Modifiers&, double value) { return value; }
  template <class Value>
  static double out(const Modifiers& modifiers, Value value) {
    return limited(modifiers, static_cast<double>(value));
  }
};

// A double that rounds to any narrower type as the integer would: the bits it cannot hold leave a trace.
template <class Integer>
double sticky_double(Integer value) {
  constexpr Integer kLost = 0x7FF;
  const bool large = std::abs(static_cast<double>(value)) >= 0x1p53;
  return static_cast<double>(large && (value & kLost) != 0 ? (value & ~kLost) | (kLost + 1) : value);
}

template <class Format>
struct SmallSide {
  using Stored = Word;
  static constexpr bool kCommon = false;
  static constexpr int kFractionBits = Format::kFractionBits;
  static float in(const Modifiers&, Word code) { return Format::decode(code); }
  static double directed(const Modifiers& modifiers, double value) {
    return directed_to_format<kFractionBits, Format::kLeastExponent>(modifiers, value);
  }

  template <class Value>
  static Word out(const Modifiers& modifiers, Value value) {
    if constexpr (std::is_integral_v<Value>) {
      return out(modifiers, sticky_double(value));
    } else {
      const auto wide = limited<std::common_type_t<Value, typename Format::Real>>(modifiers, value);
      const Word code = SmallKind<Format>::rounded(modifiers, wide);
      const Word excess = chosen((code & Format::kNan) == Format::kInfinity, modifiers.finite & 1, 0);
      return code - chosen(!std::isnan(wide), excess, 0);
    }
  }
};

// A float result with .rz, .rm or .rp. The value is first rounded to one that `Side` takes without rounding again.
template <class Side>
struct Directed : Side {
  template <class Value>
  static typename Side::Stored out(const Modifiers& modifiers, Value value) {
    constexpr bool kIsLong = std::is_integral_v<Value> && sizeof(Value) == 8;
    if constexpr (!std::is_same_v<Side, DoubleSide>) {
      if constexpr (kIsLong) return Side::out(modifiers, Side::directed(modifiers, sticky_double(value)));
      return Side::out(modifiers, Side::directed(modifiers, static_cast<double>(value)));
    } else if constexpr (kIsLong) {
      const double high = static_cast<double>(value >> 32) * 0x1p32, low = static_cast<Word>(value);
      return Side::out(modifiers, DirectedDoubles::add(modifiers, high, low));
    } else {
      return Side::out(modifiers, value);
    }
  }
};

template <class To, class From>
typename To::Stored convert(const Modifiers& modifiers, typename From::Stored a) {
  return To::out(modifiers, From::in(modifiers, a));
}

// Unlike all other results, a NaN that is narrowed from f64 keeps its sign and the top of its payload.
template <class To, int Bits, int FractionBits>
Word narrow_double(const Modifiers& modifiers, double a) {
  constexpr Word kQuietNan = ((1U << (Bits - FractionBits)) - 1) << (FractionBits - 1);
  const auto bits = std::bit_cast<std::uint64_t>(a);
  const auto nan = static_cast<Word>(bits >> 63 << (Bits - 1) | kQuietNan | bits << 12 >> (64 - FractionBits));
  return std::isnan(a) && modifiers.saturate == 0 ? nan : std::bit_cast<Word>(To::out(modifiers, a));
}

template <class To, int Bits>
Word convert_two(const Modifiers& modifiers, float high, float low) {
  return convert<To, SingleSide>(modifiers, high) << Bits | convert<To, SingleSide>(modifiers, low);
}

template <class To, int ToBits, class From, int FromBits>
Word convert_packed(const Modifiers& modifiers, Word a) {
  return convert<To, SmallSide<From>>(modifiers, a >> FromBits) << ToBits | convert<To, SmallSide<From>>(modifiers, a);
}

template <class To>
Word to_tensor_float(const Modifiers& modifiers, float a) {
  return convert<To, SingleSide>(modifiers, a) << kTensorShift;
}

// The GPU does this one with integer arithmetic, and treats a NaN as it treats infinity.
Word to_tensor_float_away(const Modifiers& modifiers, Word a) {
  constexpr Word kExponent = 0x7F80'0000;
  const Word code = ((a & kExponent) == kExponent ? a : a + (1U << (kTensorShift - 1))) >> kTensorShift;
  return ((code << kTensorShift & kExponent) == kExponent ? code - (modifiers.finite & 1) : code) << kTensorShift;
}

template <int FractionBits>
Word to_fnuz_directed(const Modifiers& modifiers, float a) {
  using Format = Float8Fnuz<FractionBits>;
  return Format::encode(static_cast<float>(directed_to_format<FractionBits, Format::kLeastExponent>(modifiers, a)));
}

template <class Action>
Handler with_side(Type type, const Action& action) {
  switch (type) {
    case Type::F16: return action(SmallSide<Half>());
    case Type::BF16: return action(SmallSide<BrainFloat>());
    case Type::F32: return action(SingleSide());
    case Type::F64: return action(DoubleSide());
    case Type::I64: return action(IntegerSide<std::int64_t>());
    case Type::B64:
    case Type::U64: return action(IntegerSide<std::uint64_t>());
    default: break;
  }
  if (!isa::is_integer(type)) return nullptr;
  return is_signed(type) ? action(IntegerSide<std::int32_t>()) : action(IntegerSide<Word>());
}

template <class Side, bool IsDirected>
using Rounded = std::conditional_t<IsDirected, Directed<Side>, Side>;

template <class Side, class From, bool IsDirected>
Handler scalar_handler(HostSimd simd) {
  using To = Rounded<Side, IsDirected>;
  constexpr bool kFromDouble = std::is_same_v<From, DoubleSide>, kToSingle = std::is_same_v<Side, SingleSide>;
  if constexpr (kFromDouble && kToSingle) {
    return vectorised<narrow_double<To, 32, 23>>(simd);
  } else if constexpr (kFromDouble && !To::kCommon) {
    return portable<narrow_double<To, 16, To::kFractionBits>>();
  } else if constexpr ((To::kCommon && From::kCommon) || kToSingle || std::is_same_v<From, SingleSide>) {
    return vectorised<convert<To, From>>(simd);
  } else {
    return portable<convert<To, From>>();
  }
}

// Whether a conversion gives a float and may have to round it. Those to integers round by themselves.
template <class To, class From>
constexpr bool rounds_to_float() {
  using Source = typename From::Stored;
  if (std::is_same_v<To, DoubleSide>) return std::is_integral_v<Source> && sizeof(Source) == 8;
  if (std::is_same_v<To, SingleSide>) return From::kCommon && !std::is_same_v<From, To>;
  return !To::kCommon && !std::is_same_v<From, To>;
}

template <bool IsDirected>
Handler from_single_handler(const isa::Instruction& instruction, HostSimd simd) {
  switch (instruction.type) {
    case Type::F16x2: return vectorised<convert_two<Rounded<SmallSide<Half>, IsDirected>, 16>>(simd);
    case Type::BF16x2: return vectorised<convert_two<Rounded<SmallSide<BrainFloat>, IsDirected>, 16>>(simd);
    case Type::E4M3x2: return portable<convert_two<Rounded<SmallSide<Float8E4M3>, IsDirected>, 8>>();
    case Type::E5M2x2: return portable<convert_two<Rounded<SmallSide<Float8E5M2>, IsDirected>, 8>>();
    case Type::E4M3Z: return IsDirected ? portable<to_fnuz_directed<3>>() : portable<Float8Fnuz<3>::encode>();
    case Type::E5M2Z: return IsDirected ? portable<to_fnuz_directed<2>>() : portable<Float8Fnuz<2>::encode>();
    case Type::TF32:
      return instruction.rounding == isa::Rounding::NearestAway
                 ? portable<to_tensor_float_away>()
                 : portable<to_tensor_float<Rounded<SmallSide<TensorFloat>, IsDirected>>>();
    default: return nullptr;
  }
}

template <bool IsDirected>
Handler packed_handler(Type to, Type from) {
  if (from == Type::E4M3Z && to == Type::F32) return portable<Float8Fnuz<3>::decode>();
  if (from == Type::E5M2Z && to == Type::F32) return portable<Float8Fnuz<2>::decode>();
  if (from == Type::F16x2 && to == Type::E4M3x2)
    return portable<convert_packed<Rounded<SmallSide<Float8E4M3>, IsDirected>, 8, Half, 16>>();
  if (from == Type::F16x2 && to == Type::E5M2x2)
    return portable<convert_packed<Rounded<SmallSide<Float8E5M2>, IsDirected>, 8, Half, 16>>();
  if (from == Type::E4M3x2 && to == Type::F16x2) return portable<convert_packed<SmallSide<Half>, 16, Float8E4M3, 8>>();
  if (from == Type::E5M2x2 && to == Type::F16x2) return portable<convert_packed<SmallSide<Half>, 16, Float8E5M2, 8>>();
  return nullptr;
}

}  // namespace

Handler convert_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode != isa::Opcode::Convert) return nullptr;
  const Type to = instruction.type, from = instruction.source_type;
  const bool directs = is_directed(instruction.rounding);
  const Handler scalar = with_side(to, [&]<class To>(To) {
    return with_side(from, [&]<class From>(From) {
      if constexpr (rounds_to_float<To, From>()) {
        if (directs) return scalar_handler<To, From, true>(simd);
      }
      return scalar_handler<To, From, false>(simd);
    });
  });
  if (scalar != nullptr) return scalar;
  if (from != Type::F32) return directs ? packed_handler<true>(to, from) : packed_handler<false>(to, from);
  return directs ? from_single_handler<true>(instruction, simd) : from_single_handler<false>(instruction, simd);
}

}  // namespace gpusim::sim
