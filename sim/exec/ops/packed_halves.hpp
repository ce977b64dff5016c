// Converts the 64 halves of a row at once, with the host's own instructions where it has them.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "sim/exec/host_simd.hpp"
#include "sim/exec/small_floats.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gpusim::sim {

inline constexpr int kRowHalves = 64;
using WideHalves = std::array<float, kRowHalves>;

// Narrowing is to the nearest. Hosts differ only in which NaN they give.
template <HostSimd Simd>
struct PackedHalves {
  static void widen(const void* halves, WideHalves& to) {
    std::array<std::uint16_t, kRowHalves> codes;
    std::memcpy(codes.data(), halves, sizeof codes);
    for (int i = 0; i < kRowHalves; ++i) to[i] = Half::decode(codes[i]);
  }
  // The words' low halves come first, and then their high ones.
  static void widen_apart(const std::uint32_t* words, WideHalves& to) {
    for (int i = 0; i < kRowHalves / 2; ++i) {
      to[i] = Half::decode(words[i]);
      to[kRowHalves / 2 + i] = Half::decode(words[i] >> 16);
    }
  }
  static void narrow(const WideHalves& from, void* halves) {
    std::array<std::uint16_t, kRowHalves> codes;
    for (int i = 0; i < kRowHalves; ++i) codes[i] = static_cast<std::uint16_t>(Half::encode(from[i]));
    std::memcpy(halves, codes.data(), sizeof codes);
  }
};

#ifdef __x86_64__
template <>
struct PackedHalves<HostSimd::Avx2> {
  [[gnu::target("avx2,f16c")]] static void widen(const void* halves, WideHalves& to) {
    for (int i = 0; i < kRowHalves / 8; ++i)
      _mm256_storeu_ps(&to[8 * i], _mm256_cvtph_ps(_mm_loadu_si128(static_cast<const __m128i*>(halves) + i)));
  }
  [[gnu::target("avx2,f16c")]] static void widen_apart(const std::uint32_t* words, WideHalves& to) {
    const __m128i apart = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    for (int i = 0; i < kRowHalves / 2; i += 8) {
      const __m128i first = _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i_u*>(words + i)), apart);
      const __m128i last = _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i_u*>(words + i + 4)), apart);
      _mm256_storeu_ps(&to[i], _mm256_cvtph_ps(_mm_unpacklo_epi64(first, last)));
      _mm256_storeu_ps(&to[kRowHalves / 2 + i], _mm256_cvtph_ps(_mm_unpackhi_epi64(first, last)));
    }
  }
  [[gnu::target("avx2,f16c")]] static void narrow(const WideHalves& from, void* halves) {
    for (int i = 0; i < kRowHalves / 16; ++i) {
      const __m128i low = _mm256_cvtps_ph(_mm256_loadu_ps(&from[16 * i]), _MM_FROUND_TO_NEAREST_INT);
      const __m128i high = _mm256_cvtps_ph(_mm256_loadu_ps(&from[16 * i + 8]), _MM_FROUND_TO_NEAREST_INT);
      _mm256_storeu_si256(static_cast<__m256i*>(halves) + i, _mm256_set_m128i(high, low));
    }
  }
};

// The masked forms spare GCC 12's false warnings about undefined values.
template <>
struct PackedHalves<HostSimd::Avx512> {
  static constexpr __mmask16 kAll = 0xFFFF;

  [[gnu::target("avx512f")]] static void widen(const void* halves, WideHalves& to) {
    for (int i = 0; i < kRowHalves / 16; ++i) {
      const __m256i codes = _mm256_loadu_si256(static_cast<const __m256i*>(halves) + i);
      _mm512_storeu_ps(&to[16 * i], _mm512_maskz_cvtph_ps(kAll, codes));
    }
  }
  [[gnu::target("avx512f")]] static void widen_apart(const std::uint32_t* words, WideHalves& to) {
    for (int i = 0; i < kRowHalves / 2; i += 16) {
      const __m512i pairs = _mm512_loadu_si512(words + i);
      const __m512i highs = _mm512_maskz_srli_epi32(kAll, pairs, 16);
      _mm512_storeu_ps(&to[i], _mm512_maskz_cvtph_ps(kAll, _mm512_maskz_cvtepi32_epi16(kAll, pairs)));
      _mm512_storeu_ps(&to[kRowHalves / 2 + i], _mm512_maskz_cvtph_ps(kAll, _mm512_maskz_cvtepi32_epi16(kAll, highs)));
    }
  }
  [[gnu::target("avx512f")]] static void narrow(const WideHalves& from, void* halves) {
    for (int i = 0; i < kRowHalves / 32; ++i) {
      const __m256i low = _mm512_maskz_cvtps_ph(kAll, _mm512_loadu_ps(&from[32 * i]), _MM_FROUND_TO_NEAREST_INT);
      const __m256i high = _mm512_maskz_cvtps_ph(kAll, _mm512_loadu_ps(&from[32 * i + 16]), _MM_FROUND_TO_NEAREST_INT);
      _mm512_storeu_si512(static_cast<__m512i*>(halves) + i,
                          __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7));
    }
  }
};
#endif

}  // namespace gpusim::sim
