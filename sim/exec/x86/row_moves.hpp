// Moves between rows and memory with AVX2, which serves hosts with AVX-512 too. ../ops/row_moves.hpp says what each
// does.
#pragma once

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "sim/exec/host_simd.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/ops/lane_spread.hpp"

namespace gpusim::sim {

template <HostSimd Simd>
struct X86Moves {
  static constexpr int kParts = kWarpLanes / 8;

  // Most accesses are uniform or contiguous, which spares the search for their bounds.
  [[gnu::target("avx2")]] static bool survey(LaneSpread& spread, Row& offsets, const LaneAddresses& lanes) {
    return lanes.mask == kWholeWarp ? survey_lanes<true>(spread, offsets, lanes)
                                    : survey_lanes<false>(spread, offsets, lanes);
  }

  template <class T, int Count, class Place>
  [[gnu::target("avx2")]] static void gather(const std::array<Word*, Count> rows, const Place& place_of) {
    Vector earlier[Count];
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      const int first = 8 * part;
      Vector words[4];
      if constexpr (Count == 1) {
        __m128i quads[2];
        for (int i = 0, lane = first; i < 2; ++i, lane += 4) {
          quads[i] = _mm_setr_epi32(element_at<T>(place_of(lane)), element_at<T>(place_of(lane + 1)),
                                    element_at<T>(place_of(lane + 2)), element_at<T>(place_of(lane + 3)));
        }
        words[0] = reinterpret_cast<Vector>(_mm256_set_m128i(quads[1], quads[0]));
      } else if constexpr (Count == 2) {
        __m128i twos[4];
        for (int i = 0, lane = first; i < 4; ++i, lane += 2)
          twos[i] = _mm_set_epi64x(element_at<Pair>(place_of(lane + 1)), element_at<Pair>(place_of(lane)));
        const __m256 low = _mm256_castsi256_ps(_mm256_set_m128i(twos[2], twos[0]));
        const __m256 high = _mm256_castsi256_ps(_mm256_set_m128i(twos[3], twos[1]));
        words[0] = reinterpret_cast<Vector>(_mm256_shuffle_ps(low, high, 0x88));
        words[1] = reinterpret_cast<Vector>(_mm256_shuffle_ps(low, high, 0xDD));
      } else {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          words[i] =
              reinterpret_cast<Vector>(_mm256_loadu2_m128i(reinterpret_cast<const __m128i_u*>(place_of(first + i + 4)),
                                                           reinterpret_cast<const __m128i_u*>(place_of(first + i))));
        }
        transpose(words);
      }
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        if (part % 2 == 1) store_two(rows[i] + first - 8, earlier[i], words[i]);
        earlier[i] = words[i];
      }
    }
  }

  [[gnu::target("avx2")]] static void load_row(Word* row, const std::uint8_t* from) {
    const auto part = [&](int index) { return reinterpret_cast<const __m256i_u*>(from) + index; };
    for (int i = 0; i < kParts; i += 2) {
      store_two(row + i * 8, reinterpret_cast<Vector>(_mm256_loadu_si256(part(i))),
                reinterpret_cast<Vector>(_mm256_loadu_si256(part(i + 1))));
    }
  }

  template <class T, int Count>
  [[gnu::target("avx2")]] static void interleave(void* to, const std::array<const Word*, Count>& rows) {
    if constexpr (Count == 1) {
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const auto element = static_cast<T>(rows[0][lane]);
        std::memcpy(static_cast<std::uint8_t*>(to) + lane * sizeof(T), &element, sizeof(T));
      }
      return;
    }
    auto* quads = static_cast<__m128i_u*>(to);
    for (int part = 0; part < kParts; ++part, quads += 2 * Count) {
      Vector words[4];
      for (int i = 0; i < Count; ++i) words[i] = part_of(rows[i], part);
      if constexpr (Count == 4) {
        transpose(words);
      } else if constexpr (Count == 2) {
        const Vector low = __builtin_shufflevector(words[0], words[1], 0, 8, 1, 9, 4, 12, 5, 13);
        words[1] = __builtin_shufflevector(words[0], words[1], 2, 10, 3, 11, 6, 14, 7, 15);
        words[0] = low;
      }
      for (int i = 0; i < Count; ++i)
        _mm256_storeu2_m128i(quads + Count + i, quads + i, reinterpret_cast<__m256i>(words[i]));
    }
  }

  template <class Place>
  [[gnu::target("avx2")]] static void load_matrix(Row& to, const Place& place_of, bool transposes) {
    __m128i rows[8];
    for (int row = 0; row < 8; ++row) rows[row] = _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(place_of(row)));
    // Three perfect shuffles of the rows transpose them.
    for (int round = 0; transposes && round < 3; ++round) {
      __m128i mixed[8];
      for (int i = 0; i < 4; ++i) {
        mixed[2 * i] = _mm_unpacklo_epi16(rows[i], rows[i + 4]);
        mixed[2 * i + 1] = _mm_unpackhi_epi16(rows[i], rows[i + 4]);
      }
      for (int row = 0; row < 8; ++row) rows[row] = mixed[row];
    }
    Vector parts[kParts];
    for (int part = 0; part < kParts; ++part)
      parts[part] = reinterpret_cast<Vector>(_mm256_set_m128i(rows[2 * part + 1], rows[2 * part]));
    store(to, parts);
  }

  [[gnu::target("avx2")]] static void transpose_quads(Row& to, const Word* from) {
    Vector words[4];
    for (int part = 0; part < kParts; ++part) words[part] = part_of(from, part);
    transpose(words);
    store(to, words);
  }

 private:
  using Vector [[gnu::vector_size(32)]] = Word;
  using Quad [[gnu::vector_size(16)]] = Word;

  static const Vector& part_of(const Word* row, int part) { return reinterpret_cast<const Vector*>(row)[part]; }

  // As wide as the loads that follow, which would stall behind narrower stores.
  static void store_two(Word* to, const Vector& first, const Vector& second) {
    if constexpr (Simd == HostSimd::Avx512) {
      using Sixteen [[gnu::vector_size(64)]] = Word;
      *reinterpret_cast<Sixteen*>(to) =
          __builtin_shufflevector(first, second, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    } else {
      reinterpret_cast<Vector*>(to)[0] = first;
      reinterpret_cast<Vector*>(to)[1] = second;
    }
  }
  static void store(Row& to, const Vector (&parts)[kParts]) {
    store_two(to.lanes.data(), parts[0], parts[1]);
    store_two(&to.lanes[kWarpLanes / 2], parts[2], parts[3]);
  }

  template <class T>
  static T element_at(const std::uint8_t* memory) {
    T element;
    std::memcpy(&element, memory, sizeof element);
    return element;
  }

  // Four by four words, in each half of the vectors.
  [[gnu::target("avx2")]] static void transpose(Vector (&words)[4]) {
    Vector twos[4];
    for (int i = 0; i < 4; i += 2) {
      twos[i] = __builtin_shufflevector(words[i], words[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
      twos[i + 1] = __builtin_shufflevector(words[i], words[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (int i = 0; i < 2; ++i) {
      words[2 * i] = __builtin_shufflevector(twos[i], twos[i + 2], 0, 1, 8, 9, 4, 5, 12, 13);
      words[2 * i + 1] = __builtin_shufflevector(twos[i], twos[i + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
  }

  [[gnu::target("avx2")]] static bool is_zero(const Vector& words) {
    return _mm256_testz_si256(reinterpret_cast<__m256i>(words), reinterpret_cast<__m256i>(words)) != 0;
  }

  [[gnu::target("avx2")]] static Word least_of(const Vector& words) {
    const Quad low = __builtin_shufflevector(words, words, 0, 1, 2, 3);
    Quad least = __builtin_shufflevector(words, words, 4, 5, 6, 7);
    least = low < least ? low : least;
    const Quad swapped = __builtin_shufflevector(least, least, 2, 3, 0, 1);
    least = swapped < least ? swapped : least;
    return std::min(least[0], least[1]);
  }

  template <bool IsWhole>
  [[gnu::target("avx2")]] static bool survey_lanes(LaneSpread& spread, Row& offsets, const LaneAddresses& lanes) {
    const int first = IsWhole ? 0 : std::countr_zero(lanes.mask);
    const Word last = IsWhole ? kWarpLanes - 1 : std::bit_width(lanes.mask) - 1;
    const Word first_low = lanes.lows[first], start = first_low + lanes.wrapping_offset;
    Vector distances[kParts], far = {}, moved = {}, strays = {};
    for (int part = 0; part < kParts; ++part) {
      const Vector bits = part_of(kLaneBits.lanes.data(), part);
      const Vector active = IsWhole ? ~Vector{} : reinterpret_cast<Vector>((bits & lanes.mask) == bits);
      const Vector numbers = Vector{0, 1, 2, 3, 4, 5, 6, 7} + 8 * part;
      distances[part] = (part_of(lanes.lows, part) - first_low) & active;
      moved |= distances[part];
      strays |= distances[part] ^ ((numbers * lanes.bytes - first * lanes.bytes) & active);
      if (lanes.highs != nullptr) far |= (part_of(lanes.highs, part) ^ lanes.highs[first]) & active;
    }
    if (lanes.highs != nullptr && !is_zero(far)) return false;
    if (is_zero(moved)) {
      spread = {start, start, AddressPattern::Uniform};
    } else if (is_zero(strays)) {
      spread = {start, start + (last - first) * lanes.bytes, AddressPattern::Contiguous};
      if (spread.most < spread.least) return false;
    } else {
      if (!is_zero(moved & (lanes.alignment - 1))) return false;
      Vector least = distances[0] + start, most = least;
      for (int part = 1; part < kParts; ++part) {
        const Vector lows = distances[part] + start;
        least = lows < least ? lows : least;
        most = lows > most ? lows : most;
      }
      spread = {least_of(least), ~least_of(~most), AddressPattern::Scattered};
    }
    for (Vector& own : distances) own += start - spread.least;
    store(offsets, distances);
    return true;
  }
};

}  // namespace gpusim::sim
