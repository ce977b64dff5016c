// The forms with vectors of 16 lanes. avx2.cpp says what each of these functions does.
#ifdef __x86_64__
#include "sim/exec/x86/target.hpp"

GPUSIM_BEGIN_TARGET("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,f16c,bmi,bmi2")

namespace gpusim::sim {
namespace {

using Words [[gnu::vector_size(64)]] = std::uint32_t;
using Ints [[gnu::vector_size(64)]] = std::int32_t;
using Floats [[gnu::vector_size(64)]] = float;

__m512i native(Words words) { return reinterpret_cast<__m512i>(words); }

Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
__v8df fused(__v8df a, __v8df b, __v8df c) { return _mm512_fmadd_pd(a, b, c); }
// The masked intrinsics spare GCC 12's false warnings about undefined values.
Floats square_root(Floats a) { return _mm512_maskz_sqrt_ps(0xFFFF, a); }
__v8df square_root(__v8df a) { return _mm512_maskz_sqrt_pd(0xFF, a); }

Words nearest_halves(Floats a) {
  return reinterpret_cast<Words>(
      _mm512_maskz_cvtepu16_epi32(0xFFFF, _mm512_maskz_cvtps_ph(0xFFFF, a, _MM_FROUND_TO_NEAREST_INT)));
}
Floats from_halves(Words codes) {
  return _mm512_maskz_cvtph_ps(0xFFFF, _mm512_maskz_cvtepi32_epi16(0xFFFF, native(codes)));
}

Word unordered_lanes(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q); }
Word unordered_lanes(__v8df a, __v8df b) { return _mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q); }
bool is_zero(Words a) { return _mm512_test_epi32_mask(native(a), native(a)) == 0; }

template <bool Signed>
Words multiply_even(Words a, Words b) {
  return reinterpret_cast<Words>(Signed ? _mm512_maskz_mul_epi32(0xFF, native(a), native(b))
                                        : _mm512_maskz_mul_epu32(0xFF, native(a), native(b)));
}

Words shuffle_bytes(Words bytes, Words selectors) {
  return reinterpret_cast<Words>(_mm512_shuffle_epi8(native(bytes), native(selectors)));
}

// A blend, since a later load cannot take its data from a masked store that is still in flight.
void store_where(Words& to, Words value, Word lanes) {
  __m512i blended = _mm512_mask_blend_epi32(static_cast<__mmask16>(lanes), native(to), native(value));
  asm("" : "+v"(blended));
  to = reinterpret_cast<Words>(blended);
}

}  // namespace
}  // namespace gpusim::sim

#include "sim/exec/x86/choose_form.hpp"

GPUSIM_END_TARGET

gpusim::sim::Handler gpusim::sim::avx512_form(const isa::Instruction& instruction) { return choose_form(instruction); }
#endif
