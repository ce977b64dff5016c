// A choice made of bit operations. The compiler turns several plain ones in a row into branches, and then does not
// vectorise the loop.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace gpusim::sim {

template <class T>
T chosen(bool holds, T value, std::type_identity_t<T> otherwise) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  const Bits mask = -static_cast<Bits>(holds);
  return std::bit_cast<T>((std::bit_cast<Bits>(value) & mask) | (std::bit_cast<Bits>(otherwise) & ~mask));
}

}  // namespace gpusim::sim
