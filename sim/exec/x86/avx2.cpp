// The forms with vectors of 8 lanes.
#ifdef __x86_64__
#include "sim/exec/x86/target.hpp"

GPUSIM_BEGIN_TARGET("avx2,fma,f16c,bmi,bmi2")

namespace gpusim::sim {
namespace {

using Words [[gnu::vector_size(32)]] = std::uint32_t;
using Ints [[gnu::vector_size(32)]] = std::int32_t;
using Floats [[gnu::vector_size(32)]] = float;

__m256i native(Words words) { return reinterpret_cast<__m256i>(words); }

Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
__v4df fused(__v4df a, __v4df b, __v4df c) { return _mm256_fmadd_pd(a, b, c); }
Floats square_root(Floats a) { return _mm256_sqrt_ps(a); }
__v4df square_root(__v4df a) { return _mm256_sqrt_pd(a); }

// A half is in the low bits of its word.
Words nearest_halves(Floats a) {
  return reinterpret_cast<Words>(_mm256_cvtepu16_epi32(_mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)));
}
Floats from_halves(Words codes) {
  const __m256i low_bits = native(codes & 0xFFFF);
  return _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(low_bits), _mm256_extracti128_si256(low_bits, 1)));
}

// Has a bit for each lane in which either is NaN.
Word unordered_lanes(Floats a, Floats b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q)); }
Word unordered_lanes(__v4df a, __v4df b) { return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_UNORD_Q)); }
bool is_zero(Words a) { return _mm256_testz_si256(native(a), native(a)) != 0; }

// The whole products of the even lanes.
template <bool Signed>
Words multiply_even(Words a, Words b) {
  return reinterpret_cast<Words>(Signed ? _mm256_mul_epi32(native(a), native(b))
                                        : _mm256_mul_epu32(native(a), native(b)));
}

// Within each 16 bytes. A selector with its top bit set gives zero.
Words shuffle_bytes(Words bytes, Words selectors) {
  return reinterpret_cast<Words>(_mm256_shuffle_epi8(native(bytes), native(selectors)));
}

void store_where(Words& to, Words value, Word lanes) {
  const Words bits = {1, 2, 4, 8, 16, 32, 64, 128};
  to = (bits & lanes) == bits ? value : to;
}

}  // namespace
}  // namespace gpusim::sim

#include "sim/exec/x86/choose_form.hpp"

GPUSIM_END_TARGET

gpusim::sim::Handler gpusim::sim::avx2_form(const isa::Instruction& instruction) { return choose_form(instruction); }
#endif
