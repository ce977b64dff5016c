// Float formats narrower than f32, converted without branches so that loops over lanes vectorise.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "sim/exec/chosen.hpp"

namespace gpusim::sim {

// `Real` is a host type with more than twice the precision, and room for every product of two values.
template <class HostReal, int ExponentBits, int FractionBits, bool HasInfinity = true>
struct SmallFloat {
  using Real = HostReal;
  static constexpr int kFractionBits = FractionBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int kLeastExponent = 1 - kBias;
  static constexpr std::uint32_t kSign = 1U << (ExponentBits + FractionBits);
  static constexpr std::uint32_t kNan = kSign - 1;
  static constexpr std::uint32_t kExponent = kNan >> FractionBits << FractionBits;
  static constexpr std::uint32_t kInfinity = HasInfinity ? kExponent : kNan;
  static constexpr std::uint32_t kLargest = kInfinity - 1;

  static float decode(std::uint32_t code) {
    const std::uint32_t magnitude = code & kNan;
    std::uint32_t bits = magnitude << (23 - FractionBits);
    if constexpr (ExponentBits < 8) {
      constexpr float kSmallest = 1.0F / static_cast<float>(1 << (kBias - 1 + FractionBits));
      const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * kSmallest;
      const std::uint32_t special = bits | 0x7F80'0000;
      bits = magnitude < 1U << FractionBits ? std::bit_cast<std::uint32_t>(subnormal) : bits + ((127 - kBias) << 23);
      bits = magnitude >= kInfinity ? special : bits;
    }
    return std::bit_cast<float>(bits | (code & kSign) << (31 - ExponentBits - FractionBits));
  }

  // Rounds to the nearest: adding a large power of two pushes out the bits that do not fit, and
  // leaves the rest as an integer. A finite value that is too large gives `overflow`.
  template <class Wide>
  static std::uint32_t encode(Wide value, std::uint32_t overflow = kInfinity) {
    using Bits = std::conditional_t<sizeof(Wide) == 4, std::uint32_t, std::uint64_t>;
    constexpr int kWideFraction = std::numeric_limits<Wide>::digits - 1;
    constexpr Bits kWideBias = std::numeric_limits<Wide>::max_exponent - 1;
    constexpr Bits kWideSign = Bits{1} << (sizeof(Bits) * 8 - 1);
    constexpr Bits kLowest = kWideBias + 1 - kBias;
    constexpr Bits kHighest = kWideBias + kBias + 2;
    const Bits sign = std::bit_cast<Bits>(value) & kWideSign;
    const Bits actual = (std::bit_cast<Bits>(value) ^ sign) >> kWideFraction;
    const Bits exponent = std::min(std::max(actual, Bits{kLowest}), Bits{kHighest});
    const Bits magic = sign | (exponent + kWideFraction - FractionBits) << kWideFraction;
    const Bits steps = std::bit_cast<Bits>(value + std::bit_cast<Wide>(magic)) - magic;
    Bits code = ((exponent - kLowest) << FractionBits) + steps;
    code = chosen<Bits>(code > kLargest, overflow, code);
    code = chosen<Bits>(actual == 2 * kWideBias + 1, kInfinity, code);
    code |= sign >> (sizeof(Bits) * 8 - 1) << (ExponentBits + FractionBits);
    return static_cast<std::uint32_t>(chosen<Bits>(std::isnan(value), kNan, code));
  }
};

using Half = SmallFloat<float, 5, 10>;
using BrainFloat = SmallFloat<double, 8, 7>;
using TensorFloat = SmallFloat<double, 8, 10>;
using Float8E4M3 = SmallFloat<float, 4, 3, false>;
using Float8E5M2 = SmallFloat<float, 5, 2>;

// As BrainFloat::encode, in the few steps that an f32 needs.
inline std::uint32_t nearest_brain_float(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return chosen(std::isnan(value), BrainFloat::kNan, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

// AMD's 8-bit formats. Their bias is one more, every exponent is finite, and the code of -0 is NaN.
template <int FractionBits>
struct Float8Fnuz {
  static constexpr std::uint32_t kNan = 0x80;
  static constexpr int kLeastExponent = 1 - (1 << (6 - FractionBits));

  static float decode(std::uint32_t code) {
    constexpr float kRebias = FractionBits == 3 ? 0x1p119F : 0x1p111F;
    const float value = std::bit_cast<float>((code & kNan) << 24 | (code & (kNan - 1)) << (23 - FractionBits));
    return (code & 0xFF) == kNan ? std::numeric_limits<float>::quiet_NaN() : value * kRebias;
  }

  // To the nearest; what is too large gives NaN.
  static std::uint32_t encode(float value) {
    if (!std::isfinite(value)) return kNan;
    const int exponent = value == 0 ? kLeastExponent : std::max(std::ilogb(value), kLeastExponent);
    const std::uint32_t code = ((exponent - kLeastExponent) << FractionBits) +
                               std::lrint(std::ldexp(std::abs(value), FractionBits - exponent));
    return code >= kNan ? kNan : code == 0 || value > 0 ? code : code | kNan;
  }
};

// A register holds a TensorFloat this many bits up.
inline constexpr int kTensorShift = 13;

}  // namespace gpusim::sim
