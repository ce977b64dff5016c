// Rounding toward zero, down and up, made of arithmetic that rounds to the nearest, since WebAssembly has no other.
// A result is the nearest one, moved to its neighbour if the exact value lies on the side that the direction asks for.
// Every function here expects one of the three directions in its Modifiers.
#pragma once

#include <algorithm>
#include <cmath>

#include "sim/exec/op.hpp"
#include "sim/exec/ops/fused.hpp"

namespace gpusim::sim {

constexpr bool is_directed(isa::Rounding rounding) {
  return rounding == isa::Rounding::Zero || rounding == isa::Rounding::Down || rounding == isa::Rounding::Up;
}

// Whether the direction leads away from zero, for a value with that sign.
template <class Real>
bool rounds_outward(const Modifiers& modifiers, Real value) {
  const BitsOf<Real> is_negative = std::bit_cast<BitsOf<Real>>(value) >> (sizeof(Real) * 8 - 1);
  return ((is_negative & modifiers.down) | ((is_negative ^ 1) & modifiers.up)) != 0;
}

// Neighbouring floats have neighbouring codes, from zero through the subnormals to infinity. `is_short` and `is_long`
// say that `nearest` is smaller or larger in magnitude than the exact value.
template <class Real>
Real stepped(const Modifiers& modifiers, Real nearest, bool is_short, bool is_long) {
  using Bits = BitsOf<Real>;
  const Bits outward = rounds_outward(modifiers, nearest);
  return std::bit_cast<Real>(std::bit_cast<Bits>(nearest) + (outward & Bits{is_short}) -
                             ((outward ^ 1) & Bits{is_long}));
}

// `error` has the sign of the exact value less `nearest`. NaN counts as no error.
inline double corrected(const Modifiers& modifiers, double nearest, double error) {
  const double outward_error = error * std::copysign(1.0, nearest);
  return stepped(modifiers, nearest, outward_error > 0, outward_error < 0);
}

// Terms that cancel give -0 when rounding down, and otherwise +0.
inline double with_signed_zero(const Modifiers& modifiers, double sum, double a, double b) {
  return chosen(modifiers.down != 0, chosen(a == -b, -(-a - b), sum), sum);
}

// As `corrected` for a double. Comparing floats vectorises better than comparing doubles.
inline float corrected(const Modifiers& modifiers, float nearest, float error) {
  const auto outward_error =
      std::bit_cast<float>(std::bit_cast<std::uint32_t>(error) ^ (std::bit_cast<std::uint32_t>(nearest) & 0x8000'0000));
  return stepped(modifiers, nearest, outward_error > 0, outward_error < 0);
}

// What `nearest` lacks of value + rest, scaled so that a float keeps its sign.
inline float single_error(float nearest, double value, double rest = 0) {
  return static_cast<float>((value - nearest + rest) * 0x1p1000);
}

inline float directed_to_single(const Modifiers& modifiers, double value) {
  const auto nearest = static_cast<float>(value);
  return corrected(modifiers, nearest, single_error(nearest, value));
}

// A value of a format narrower than f32, still as a double. Its exponent is not limited above.
template <int FractionBits, int LeastExponent>
double directed_to_format(const Modifiers& modifiers, double value) {
  constexpr std::uint64_t kBias = 1023, kExponentField = std::uint64_t{0x7FF} << 52;
  constexpr auto kLeast = std::bit_cast<double>((kBias + LeastExponent) << 52);
  constexpr double kBeyondEveryFormat = 0x1p200;
  const double size = std::abs(value);
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponentField);
  const double unit = chosen(power < kLeast, kLeast, chosen(power < kBeyondEveryFormat, power, kBeyondEveryFormat)) /
                      (1 << FractionBits);
  const double nearest = size + unit * 0x1p52 - unit * 0x1p52;
  const double above = chosen(nearest < size, nearest + unit, nearest);
  const double below = chosen(nearest > size, nearest - unit, nearest);
  return std::copysign(chosen(rounds_outward(modifiers, value), above, below), value);
}

// Arithmetic on types narrower than f32. Each result is a double that rounds to such a type as the exact result would:
// products are exact, and a quotient or root is never so near to a float that a double cannot tell them apart.
struct WidenedArithmetic {
  static double add(const Modifiers& modifiers, double a, double b) {
    return with_signed_zero(modifiers, odd_sum(a, b), a, b);
  }
  static double sub(const Modifiers& modifiers, double a, double b) { return add(modifiers, a, -b); }
  static double mul(const Modifiers&, double a, double b) { return a * b; }
  static double mad(const Modifiers& modifiers, double a, double b, double c) { return add(modifiers, a * b, c); }
  static double div(const Modifiers&, double a, double b) { return a / b; }
  static double reciprocal(const Modifiers&, double a) { return 1 / a; }
  static double sqrt(const Modifiers&, double a) { return std::sqrt(a); }
};

// Arithmetic on f32, which CUDA's math library has in its hot code. Sums are negated when rounding down, and negated
// back, so that terms that cancel give -0.
class DirectedSingles {
 public:
  static float add(const Modifiers& modifiers, float a, float b) {
    const float x = flipped(modifiers, a), y = flipped(modifiers, b), sum = x + y;
    const bool x_is_larger = std::abs(x) > std::abs(y);
    const float error = chosen(x_is_larger, y, x) - (sum - chosen(x_is_larger, x, y));
    return corrected(modifiers, flipped(modifiers, sum), flipped(modifiers, error));
  }
  static float sub(const Modifiers& modifiers, float a, float b) { return add(modifiers, a, -b); }
  static float mul(const Modifiers& modifiers, float a, float b) {
    return directed_to_single(modifiers, double{a} * b);
  }
  // The float is only one of the exact result's two neighbours, having been rounded twice, and that is enough.
  static float mad(const Modifiers& modifiers, float a, float b, float c) {
    const double product = double{flipped(modifiers, a)} * b, term = flipped(modifiers, c), sum = product + term;
    const auto near = static_cast<float>(sum);
    const float error = single_error(near, sum, sum_error(product, term, sum));
    return corrected(modifiers, flipped(modifiers, near), flipped(modifiers, error));
  }
  static float div(const Modifiers& modifiers, float a, float b) {
    return directed_to_single(modifiers, double{a} / b);
  }
  static float reciprocal(const Modifiers& modifiers, float a) { return div(modifiers, 1, a); }
  static float sqrt(const Modifiers& modifiers, float a) { return directed_to_single(modifiers, std::sqrt(double{a})); }

 private:
  static float flipped(const Modifiers& modifiers, float value) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) ^ (modifiers.down & 0x8000'0000));
  }
};

// Arithmetic on f64, which has no wider type to fall back on.
class DirectedDoubles {
 public:
  // Dekker's Fast2Sum, whose steps overflow only if the sum does; the error is then the opposite infinity.
  static double add(const Modifiers& modifiers, double a, double b) {
    const bool a_is_larger = std::abs(a) > std::abs(b);
    const double sum = a + b, error = chosen(a_is_larger, b, a) - (sum - chosen(a_is_larger, a, b));
    return with_signed_zero(modifiers, corrected(modifiers, sum, error), a, b);
  }
  static double sub(const Modifiers& modifiers, double a, double b) { return add(modifiers, a, -b); }
  static double mul(const Modifiers& modifiers, double a, double b) {
    return corrected(modifiers, a * b, excess(a, b, 0, a * b));
  }
  static double mad(const Modifiers& modifiers, double a, double b, double c) {
    const double nearest = portable_fma(a, b, c), error = excess(a, b, c, nearest);
    return nearest == 0 && error == 0 ? add(modifiers, a * b, c) : corrected(modifiers, nearest, error);
  }
  static double div(const Modifiers& modifiers, double a, double b) {
    const double nearest = a / b;
    const bool overflows = std::isinf(nearest) && std::isfinite(a) && b != 0;
    return corrected(modifiers, nearest, overflows ? -nearest : excess(-nearest, b, a, 0) * std::copysign(1.0, b));
  }
  static double reciprocal(const Modifiers& modifiers, double a) { return div(modifiers, 1, a); }
  static double sqrt(const Modifiers& modifiers, double a) {
    const double nearest = std::sqrt(a);
    return corrected(modifiers, nearest, excess(-nearest, nearest, a, 0));
  }

 private:
  // Between 2 to the power of minus and plus this, operands leave their products' errors far from both ends of a
  // double.
  static constexpr int kSafeExponent = 300;
  static bool is_safe(double value) { return std::abs(value) > 0x1p-300 && std::abs(value) < 0x1p300; }

  // A number with the sign of the exact a * b + c - r, where r is zero or the nearest to a * b + c. Zero if an operand
  // is not finite.
  static double excess(double a, double b, double c, double r) {
    return is_safe(a) && is_safe(b) && (is_safe(c) || c == 0) ? safe_excess(a, b, c, r) : scaled_excess(a, b, c, r);
  }

  // The error of a multiply-add is Boldo and Muller's, "Exact and Approximated Error of the FMA" (2011).
  static double safe_excess(double a, double b, double c, double r) {
    const double nearest = std::fma(a, b, c);
    if (nearest != r) return nearest - r;
    const double product = a * b, product_error = std::fma(a, b, -product);
    const double low = c + product_error, high = product + low;
    return ((high - nearest) + sum_error(product, low, high)) + sum_error(c, product_error, low);
  }

  // Scales the product to about 1. A term far below the other counts only by its sign.
  [[gnu::noinline]] static double scaled_excess(double a, double b, double c, double r) {
    if (!std::isfinite(a) || !std::isfinite(b) || !std::isfinite(c)) return 0;
    if (std::isinf(r) || a == 0 || b == 0) return c - r;
    int a_power = 0, b_power = 0, c_power = 0;
    const double a_fraction = std::frexp(a, &a_power), b_fraction = std::frexp(b, &b_power);
    const double c_fraction = std::frexp(c, &c_power);
    const int power = a_power + b_power;
    if (c != 0 && c_power - power > kSafeExponent) return c != r ? c - r : a_fraction * b_fraction;
    return safe_excess(a_fraction, b_fraction, std::ldexp(c_fraction, std::max(c_power - power, -kSafeExponent)),
                       std::ldexp(r, -power));
  }
};

}  // namespace gpusim::sim
