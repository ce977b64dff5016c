// How lines are mapped to sets, slices, partitions and channels. The hardware's own hashes are not published.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// Fibonacci hashing: any run of neighbouring lines is spread evenly over the buckets.
constexpr std::uint32_t even_hash(LineId line, std::uint32_t buckets) {
  constexpr std::uint32_t kGoldenPrime = 0x9E37'79B1;  // near 2^32 over the golden ratio
  return static_cast<std::uint32_t>(std::uint64_t{line * kGoldenPrime} * buckets >> 32);
}

// A bucket as if drawn at random, so that it is independent of the line's set.
constexpr std::uint32_t random_hash(LineId line, std::uint32_t buckets) {
  constexpr std::uint32_t kMixer = 0x85EB'CA6B;  // a multiplier of MurmurHash3's finaliser
  const std::uint32_t mixed = (line ^ line >> 15) * kMixer;
  return even_hash(mixed ^ mixed >> 13, buckets);
}

// A number that is divided by often. It multiplies instead, by the reciprocal rounded down (Robison, 2005).
class Divisor {
 public:
  explicit constexpr Divisor(std::uint32_t value) : value_(value), reciprocal_(UINT64_MAX / value) {}

  constexpr std::uint32_t value() const { return value_; }
  constexpr std::uint32_t quotient(std::uint32_t number) const {
    return static_cast<std::uint32_t>(static_cast<__uint128_t>(std::uint64_t{number} + 1) * reciprocal_ >> 64);
  }
  constexpr std::uint32_t remainder(std::uint32_t number) const { return number - quotient(number) * value_; }

 private:
  std::uint32_t value_;
  std::uint64_t reciprocal_;
};

// Each run of as many numbers as there are buckets fills them all, from a bucket drawn at random.
constexpr std::uint32_t balanced_hash(std::uint32_t number, Divisor buckets) {
  const std::uint32_t sum = buckets.remainder(number) + random_hash(~buckets.quotient(number), buckets.value());
  return std::min(sum, sum - buckets.value());
}

}  // namespace gpusim::sim
