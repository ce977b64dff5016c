// Vectors of 16 bytes, which every host has, and the masks of their comparisons, which compilers do not find alone.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gpusim::sim {

using ByteVector [[gnu::vector_size(16)]] = std::int8_t;
using WordVector [[gnu::vector_size(16)]] = std::int32_t;

// A bit for each byte: its sign.
inline std::uint32_t top_bits(ByteVector bytes) {
#ifdef __SSE2__
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(bytes));
#else
  std::uint32_t bits = 0;
  for (int i = 0; i < 16; ++i) bits |= (bytes[i] < 0 ? 1U : 0) << i;
  return bits;
#endif
}

// A bit for each of `Count` words, a multiple of 8. `test(i)` compares the four from i on.
template <std::uint32_t Count, class Test>
[[gnu::always_inline]] inline std::uint32_t bits_where(const Test& test) {
  std::uint32_t bits = 0;
#ifdef __SSE2__
  const auto eight = [&](std::uint32_t first) {
    return _mm_packs_epi32(reinterpret_cast<__m128i>(test(first)), reinterpret_cast<__m128i>(test(first + 4)));
  };
#pragma GCC unroll 2
  for (std::uint32_t first = 0; first < Count; first += 16)
    bits |= _mm_movemask_epi8(_mm_packs_epi16(eight(first), first + 8 < Count ? eight(first + 8) : __m128i{})) << first;
#else
  for (std::uint32_t i = 0; i < Count; ++i) bits |= (test(i / 4 * 4)[i % 4] != 0 ? 1U : 0) << i;
#endif
  return bits;
}

inline WordVector four_words(const std::uint32_t* words) {
  WordVector vector;
  std::memcpy(&vector, words, sizeof vector);
  return vector;
}

// A bit for each of `Count` words that has the value.
template <std::uint32_t Count>
[[gnu::always_inline]] inline std::uint32_t places_of(const std::uint32_t* words, std::uint32_t value) {
  return bits_where<Count>([&](std::uint32_t i) { return four_words(words + i) == static_cast<std::int32_t>(value); });
}

}  // namespace gpusim::sim
