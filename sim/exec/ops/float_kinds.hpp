// How each float type is brought into a host type to compute in (`in`), and back into its register (`out`).
#pragma once

#include "sim/exec/ops/fused.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/small_floats.hpp"

namespace gpusim::sim {

// .sat limits to [0, 1] and turns NaN into 0; .relu turns what is negative into 0 and keeps NaN.
template <class Real>
Real limited(const Modifiers& modifiers, Real value) {
  const Real saturated = chosen(value > 0, chosen(value < 1, value, 1), 0);
  const Real rectified = chosen(!(value <= 0), value, 0);
  return chosen(modifiers.saturate != 0, saturated, chosen(modifiers.relu != 0, rectified, value));
}

template <class Real>
Real flushed(const Modifiers& modifiers, Real value) {
  const Real smallest = modifiers.flush != 0 ? std::numeric_limits<Real>::min() : 0;
  return chosen(std::abs(value) < smallest, std::copysign(Real{0}, value), value);
}

// .ftz also takes a result that rounds up to the smallest normal only for want of precision below it, as an H100 does.
// `doubled` is the same operation's result at twice the size, where it has its full precision.
template <class Real>
Real flushed_if_tiny(const Modifiers& modifiers, Real value, Real doubled) {
  const Real smallest = modifiers.flush != 0 ? 2 * std::numeric_limits<Real>::min() : 0;
  return chosen(std::abs(doubled) < smallest, std::copysign(Real{0}, value), value);
}

template <class Real>
Real rounded_to_whole(const Modifiers& modifiers, Real value) {
  const Real nearest = std::nearbyint(value);
  const Real below = nearest > value ? nearest - 1 : nearest;
  const Real above = nearest < value ? nearest + 1 : nearest;
  const Real if_positive = (modifiers.down | modifiers.toward_zero) != 0 ? below : modifiers.up != 0 ? above : nearest;
  const Real if_negative = (modifiers.up | modifiers.toward_zero) != 0 ? above : modifiers.down != 0 ? below : nearest;
  return std::copysign(value < 0 ? if_negative : if_positive, value);
}

inline bool is_modified(const isa::Operation& operation) {
  return operation.flags.has(isa::Flag::FlushToZero) || operation.flags.has(isa::Flag::Saturate) ||
         operation.flags.has(isa::Flag::Relu);
}

// f32 or f64, with or without attention to .ftz and .sat.
template <class HostReal, bool Modified>
struct HostKind {
  using Real = HostReal;
  using Stored = HostReal;
  static Real in(const Modifiers& modifiers, Stored value) { return Modified ? flushed(modifiers, value) : value; }
  static Stored out(const Modifiers& modifiers, Real value) {
    return Modified ? limited(modifiers, flushed(modifiers, value)) : value;
  }
  static Real unless_tiny(const Modifiers& modifiers, Real value, Real doubled) {
    return Modified && std::is_same_v<Real, float> ? flushed_if_tiny(modifiers, value, doubled) : value;
  }
  static Real fused(Real a, Real b, Real c) { return std::fma(a, b, c); }
};

template <class Format>
struct SmallKind {
  using Real = typename Format::Real;
  using Stored = std::uint32_t;

  static Real in(const Modifiers& modifiers, Stored code) { return Format::decode(flush_code(modifiers, code)); }
  static Stored out(const Modifiers& modifiers, Real value) {
    return Format::encode(limited(modifiers, flushed_result(modifiers, value)));
  }
  // The value has not been rounded yet, so out() flushes it if it is tiny.
  static Real unless_tiny(const Modifiers&, Real value, Real) { return value; }
  // As flushed_if_tiny().
  template <class Wide>
  static Wide flushed_result(const Modifiers& modifiers, Wide value) {
    constexpr Wide kAlmostOne = 1 - Wide{1} / (4 << Format::kFractionBits);
    const Wide smallest = modifiers.flush != 0 ? Format::decode(1U << Format::kFractionBits) * kAlmostOne : 0;
    return std::abs(value) < smallest ? std::copysign(Wide{0}, value) : value;
  }
  // The code nearest to a value, but for one that overflows: rounding toward zero never reaches infinity.
  template <class Wide>
  static Stored rounded(const Modifiers& modifiers, Wide value) {
    const Stored rounds_in = modifiers.toward_zero | chosen(value < 0, modifiers.up, modifiers.down);
    return Format::encode(value, Format::kInfinity - (rounds_in & 1));
  }

  // The product is exact.
  static Real fused(Real a, Real b, Real c) { return odd_sum(a * b, c); }

 private:
  static Stored flush_code(const Modifiers& modifiers, Stored code) {
    return (code & Format::kExponent) == 0 ? code & ~(modifiers.flush & Format::kNan) : code;
  }
};

template <class To, class>
using As = To;

// Wraps a function of host reals as one of registers, which hold one element or two.
template <class Kind, bool Packed, auto Function>
struct OnRegisters;

template <class Kind, bool Packed, class Real, class... Reals, Real (*Function)(const Modifiers&, Reals...)>
struct OnRegisters<Kind, Packed, Function> {
  using Stored = typename Kind::Stored;

  static Stored element(const Modifiers& modifiers, As<Stored, Reals>... values) {
    return Kind::out(modifiers, Function(modifiers, Kind::in(modifiers, values)...));
  }
  static Stored apply(const Modifiers& modifiers, As<Stored, Reals>... values) {
    if constexpr (Packed) {
      return element(modifiers, values >> 16 ...) << 16 | element(modifiers, values...);
    } else {
      return element(modifiers, values...);
    }
  }
};

}  // namespace gpusim::sim
