#include "sim/exec/ops/convert.hpp"

#include <utility>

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
    return limited(modifiers, flushed(modifiers, static_cast<float>(value)));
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

template <class Format, int Bits>
Word convert_two(const Modifiers& modifiers, float high, float low) {
  using To = SmallSide<Format>;
  return convert<To, SingleSide>(modifiers, high) << Bits | convert<To, SingleSide>(modifiers, low);
}

template <class To, int ToBits, class From, int FromBits>
Word convert_packed(const Modifiers& modifiers, Word a) {
  return convert<SmallSide<To>, SmallSide<From>>(modifiers, a >> FromBits) << ToBits |
         convert<SmallSide<To>, SmallSide<From>>(modifiers, a);
}

Word to_tensor_float(const Modifiers& modifiers, float a) {
  return convert<SmallSide<TensorFloat>, SingleSide>(modifiers, a) << kTensorShift;
}

// The GPU does this one with integer arithmetic, and treats a NaN as it treats infinity.
Word to_tensor_float_away(const Modifiers& modifiers, Word a) {
  constexpr Word kExponent = 0x7F80'0000;
  const Word code = ((a & kExponent) == kExponent ? a : a + (1U << (kTensorShift - 1))) >> kTensorShift;
  return ((code << kTensorShift & kExponent) == kExponent ? code - (modifiers.finite & 1) : code) << kTensorShift;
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

template <class To, class From>
Handler scalar_handler(HostSimd simd) {
  constexpr bool kFromDouble = std::is_same_v<From, DoubleSide>;
  if constexpr (kFromDouble && std::is_same_v<To, SingleSide>) {
    return vectorised<narrow_double<To, 32, 23>>(simd);
  } else if constexpr (kFromDouble && !To::kCommon) {
    return portable<narrow_double<To, 16, To::kFractionBits>>();
  } else if constexpr ((To::kCommon && From::kCommon) || std::is_same_v<To, SingleSide> ||
                       std::is_same_v<From, SingleSide>) {
    return vectorised<convert<To, From>>(simd);
  } else {
    return portable<convert<To, From>>();
  }
}

Handler from_single_handler(const isa::Instruction& instruction, HostSimd simd) {
  switch (instruction.type) {
    case Type::F16x2: return vectorised<convert_two<Half, 16>>(simd);
    case Type::BF16x2: return vectorised<convert_two<BrainFloat, 16>>(simd);
    case Type::E4M3x2: return portable<convert_two<Float8E4M3, 8>>();
    case Type::E5M2x2: return portable<convert_two<Float8E5M2, 8>>();
    case Type::E4M3Z: return portable<Float8Fnuz<3>::encode>();
    case Type::E5M2Z: return portable<Float8Fnuz<2>::encode>();
    case Type::TF32:
      return instruction.rounding == isa::Rounding::NearestAway ? portable<to_tensor_float_away>()
                                                                : portable<to_tensor_float>();
    default: return nullptr;
  }
}

Handler packed_handler(Type to, Type from) {
  if (from == Type::E4M3Z && to == Type::F32) return portable<Float8Fnuz<3>::decode>();
  if (from == Type::E5M2Z && to == Type::F32) return portable<Float8Fnuz<2>::decode>();
  if (from == Type::F16x2 && to == Type::E4M3x2) return portable<convert_packed<Float8E4M3, 8, Half, 16>>();
  if (from == Type::F16x2 && to == Type::E5M2x2) return portable<convert_packed<Float8E5M2, 8, Half, 16>>();
  if (from == Type::E4M3x2 && to == Type::F16x2) return portable<convert_packed<Half, 16, Float8E4M3, 8>>();
  if (from == Type::E5M2x2 && to == Type::F16x2) return portable<convert_packed<Half, 16, Float8E5M2, 8>>();
  return nullptr;
}

}  // namespace

Handler convert_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode != isa::Opcode::Convert) return nullptr;
  const Handler scalar = with_side(instruction.type, [&]<class To>(To) {
    return with_side(instruction.source_type, [&]<class From>(From) { return scalar_handler<To, From>(simd); });
  });
  if (scalar != nullptr) return scalar;
  return instruction.source_type == Type::F32 ? from_single_handler(instruction, simd)
                                              : packed_handler(instruction.type, instruction.source_type);
}

}  // namespace gpusim::sim
