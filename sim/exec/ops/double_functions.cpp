#include "sim/exec/ops/double_functions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "sim/exec/ops/two_over_pi.hpp"

namespace gpusim::sim {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// e^x - 1 by Taylor's series, for x from -1.25 to 1.25.
double exp_minus_one(double x) {
  double rest = 0;
  for (int n = 21; n >= 2; --n) rest = x / n * (1 + rest);
  return x + x * rest;
}

// 1 - x^2 / (first (first + 1)) + ...: the cosine from 1, and the sine over x from 2, for x up to pi / 4.
double alternating_series(double x, int first) {
  double sum = 1;
  for (int n = first + 16; n >= first; n -= 2) sum = 1 - x * x / (n * (n + 1)) * sum;
  return sum;
}

// An angle as whole quarter turns, of which the last two bits count, and radians from -pi / 4 to pi / 4.
struct ReducedAngle {
  unsigned quarters = 0;
  double rest = 0;
};

// Payne and Hanek's reduction: the angle's 53 bits times those 192 of 2 / pi that do not only add whole turns.
ReducedAngle reduced(double size) {
  __extension__ using Wide = unsigned __int128;
  __extension__ using SignedWide = __int128;
  if (size <= std::numbers::pi / 4) return {0, size};
  int power = 0;
  const Wide digits = static_cast<std::uint64_t>(std::frexp(size, &power) * 0x1p53);
  const int skipped = power - 53 - 2;
  // Quarter turns, with two bits before the point.
  const Wide quarters = (digits * two_over_pi_bits(skipped) << 64) + digits * two_over_pi_bits(skipped + 64) +
                        (digits * two_over_pi_bits(skipped + 128) >> 64);
  const double fraction = static_cast<double>(static_cast<SignedWide>(quarters << 2)) * 0x1p-128;
  return {static_cast<unsigned>((quarters + (Wide{1} << 125)) >> 126), fraction * (std::numbers::pi / 2)};
}

double sine(ReducedAngle angle) {
  const double value =
      angle.quarters % 2 == 0 ? angle.rest * alternating_series(angle.rest, 2) : alternating_series(angle.rest, 1);
  return angle.quarters % 4 < 2 ? value : -value;
}

}  // namespace

double approximate_exp2(double x) {
  constexpr double kOutOfRange = 1100;
  if (std::isnan(x)) return x;
  const double bounded = std::clamp(x, -kOutOfRange, kOutOfRange), whole = std::nearbyint(bounded);
  return std::ldexp(1 + exp_minus_one((bounded - whole) * std::numbers::ln2), static_cast<int>(whole));
}

double approximate_log2(double x) {
  if (x == 0) return -std::numeric_limits<double>::infinity();
  if (x < 0 || !std::isfinite(x)) return x > 0 ? x : kNan;
  int power = 0;
  double near_one = std::frexp(x, &power);
  if (near_one < std::numbers::sqrt2 / 2) near_one *= 2, --power;
  // The series of 2 atanh(s), which is the natural logarithm.
  const double s = (near_one - 1) / (near_one + 1);
  double rest = 0;
  for (int n = 23; n >= 3; n -= 2) rest = s * s * (1.0 / n + rest);
  return power + 2 * std::numbers::log2e * (s + s * rest);
}

double approximate_sin(double x) {
  return std::isfinite(x) ? std::copysign(1.0, x) * sine(reduced(std::abs(x))) : kNan;
}

double approximate_cos(double x) {
  if (!std::isfinite(x)) return kNan;
  const ReducedAngle angle = reduced(std::abs(x));
  return sine({angle.quarters + 1, angle.rest});
}

double approximate_tanh(double x) {
  const double twice = 2 * std::abs(x);
  if (twice < 1.25) return std::copysign(exp_minus_one(twice) / (exp_minus_one(twice) + 2), x);
  return std::copysign(1 - 2 / (approximate_exp2(twice * std::numbers::log2e) + 1), x);
}

}  // namespace gpusim::sim
