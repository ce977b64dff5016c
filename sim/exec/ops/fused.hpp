// Multiply-adds with one rounding, which give the same bits whether or not the host has an instruction for them.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "sim/exec/chosen.hpp"
#include "sim/exec/host_simd.hpp"

namespace gpusim::sim {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

constexpr bool has_fma([[maybe_unused]] HostSimd simd) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return true;
#else
  return simd != HostSimd::Baseline;
#endif
}

// What `sum`, the nearest to a + b, lacks of it (Knuth's TwoSum). Exact unless something overflows.
template <class Real>
Real sum_error(Real a, Real b, Real sum) {
  const Real from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

// a + b, rounded to odd: of an inexact sum's two neighbours, the one whose last bit is set. Rounding that again, to at
// least two bits fewer and in any direction, is as good as rounding the exact sum.
template <class Real>
Real odd_sum(Real a, Real b) {
  const Real sum = a + b, error = sum_error(a, b, sum);
  const auto bits = std::bit_cast<BitsOf<Real>>(sum);
  const auto overshoots = (bits ^ std::bit_cast<BitsOf<Real>>(error)) >> (sizeof(Real) * 8 - 1);
  return chosen(std::abs(error) > 0, std::bit_cast<Real>((bits - overshoots) | 1), sum);
}

// For code that may run on a host without the instruction. This one vectorises, which a call of the C library does not.
inline float portable_fma(float a, float b, float c) { return static_cast<float>(odd_sum(double{a} * b, double{c})); }

// musl up to 1.2.5 computes a * b + c when c is zero, which loses the sign of a product that underflows.
inline double portable_fma(double a, double b, double c) {
  return c == 0 && a != 0 && b != 0 ? a * b : std::fma(a, b, c);
}

// For the factors of matrix units, which have at most 12 bits. Their product and c then both have at most 24, and a sum
// of such numbers can be rounded to a double and again to a float without harm (Figueroa, 1995).
inline float short_fma(float a, float b, float c) { return static_cast<float>(double{a} * b + c); }

}  // namespace gpusim::sim
