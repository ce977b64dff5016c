// A run of bits in a word or a record whose layout the hardware fixes.
#pragma once

#include <cstdint>

namespace gpusim::isa {

struct BitField {
  int first = 0;
  int bits = 0;  // below 64

  constexpr std::uint64_t mask() const { return ((std::uint64_t{1} << bits) - 1) << first; }
  constexpr std::uint64_t of(std::uint64_t word) const { return (word & mask()) >> first; }
  constexpr std::uint64_t with(std::uint64_t word, std::uint64_t value) const {
    return (word & ~mask()) | (value << first & mask());
  }
};

}  // namespace gpusim::isa
