// What the GPU's special function unit approximates. PTX bounds these results and does not define them; ours lie
// within those bounds. They are series without branches, which vectorise and are the same on every host.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "sim/exec/chosen.hpp"

namespace gpusim::sim {

template <class Real, class... Rest>
Real polynomial(Real x, Real constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return constant;
  } else {
    return constant + x * polynomial(x, rest...);
  }
}

inline float approximate_exp2(float x) {
  const float bounded = chosen(x > -160, chosen(x < 160, x, 160), -160);
  const float whole = std::nearbyint(bounded);
  const float y = (bounded - whole) * std::numbers::ln2_v<float>;
  const float fraction = polynomial(y, 1.F, 1.F, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040);
  // Two factors, because one could not reach the subnormals.
  const auto power = [](std::int32_t exponent) { return std::bit_cast<float>((exponent + 127) << 23); };
  const auto exponent = static_cast<std::int32_t>(whole);
  return chosen(std::isnan(x), x, fraction * power(exponent >> 1) * power(exponent - (exponent >> 1)));
}

inline float approximate_log2(float x) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr auto kRootHalf = std::bit_cast<std::uint32_t>(std::numbers::sqrt2_v<float> / 2);
  const bool tiny = x < std::numeric_limits<float>::min();
  const auto bits = std::bit_cast<std::uint32_t>(tiny ? x * 0x1p24F : x);
  const std::int32_t exponent = static_cast<std::int32_t>(bits - kRootHalf) >> 23;
  const auto near_one = std::bit_cast<float>(bits - (static_cast<std::uint32_t>(exponent) << 23));
  const float s = (near_one - 1) / (near_one + 1);
  const float series =
      2 * std::numbers::log2e_v<float> * s * polynomial(s * s, 1.F, 1.F / 3, 1.F / 5, 1.F / 7, 1.F / 9);
  const float result = static_cast<float>(exponent - (tiny ? 24 : 0)) + series;
  return x > 0 ? (x < kInfinity ? result : x) : x == 0 ? -kInfinity : std::numeric_limits<float>::quiet_NaN();
}

// The GPU turns radians into turns by an f32 product rounded toward zero, and large angles show it.
inline double turns_of(float radians) {
  constexpr std::uint64_t kBelowSingle = (std::uint64_t{1} << 29) - 1;
  const double product = double{radians} * double{std::numbers::inv_pi_v<float> / 2};
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(product) & ~kBelowSingle);
}

// For at most a quarter of a turn either way.
inline float sine_of_turns(double turns) {
  const double x = 2 * std::numbers::pi * turns;
  return static_cast<float>(
      x * polynomial(x * x, 1., -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800));
}

inline float approximate_sin_turns(double any_turns) {
  const double turns = any_turns - std::nearbyint(any_turns);
  return sine_of_turns(std::abs(turns) > 0.25 ? std::copysign(0.5, turns) - turns : turns);
}
inline float approximate_cos_turns(double turns) {
  return sine_of_turns(0.25 - std::abs(turns - std::nearbyint(turns)));
}

inline float approximate_sin(float x) { return approximate_sin_turns(turns_of(x)); }
inline float approximate_cos(float x) { return approximate_cos_turns(turns_of(x)); }

inline float approximate_tanh(float x) {
  const float far = 1 - 2 / (approximate_exp2(2 * std::numbers::log2e_v<float> * std::abs(x)) + 1);
  const float near = x * polynomial(x * x, 1.F, -1.F / 3, 2.F / 15, -17.F / 315, 62.F / 2835);
  return std::abs(x) < 0.25F ? near : std::copysign(far, x);
}

}  // namespace gpusim::sim
