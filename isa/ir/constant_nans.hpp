// The NaNs of constant expressions. Hosts differ in the sign and payload that their arithmetic gives a NaN, so these
// functions set the bits, as x86-64 does.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace gpusim::isa {

inline constexpr std::uint64_t kQuietDoubleNan = 0x7FF8'0000'0000'0000;

// `result` is of an operation on a and b. If it is a NaN, it becomes the first NaN among them, or else a negative one.
inline double with_fixed_nan(double result, double a, double b) {
  if (!std::isnan(result)) return result;
  const double source = std::isnan(a) ? a : std::isnan(b) ? b : -0.0;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(source) | kQuietDoubleNan);
}

// A NaN keeps its sign and the top of its payload, and becomes quiet.
inline std::uint32_t narrowed_bits(double value) {
  if (!std::isnan(value)) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return static_cast<std::uint32_t>(bits >> 63 << 31 | 0x7FC0'0000 | bits << 12 >> 41);
}

inline double widened(std::uint32_t bits) {
  if (const auto value = std::bit_cast<float>(bits); !std::isnan(value)) return value;
  return std::bit_cast<double>(std::uint64_t{bits} >> 31 << 63 | kQuietDoubleNan | std::uint64_t{bits} << 41 >> 12);
}

}  // namespace gpusim::isa
