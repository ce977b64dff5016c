
// HIP as it is on an AMD GPU: its macros and attributes, whole waves, and the common built-in functions. The
// gpusim_wave instructions are gpusim's own; see isa/front/ptx/wave.cpp.
#ifdef GPUSIM_AMD_LANES

// Attributes travel as annotations, which hip.cpp reads.
#define GPUSIM_FIGURES(kind, a, b, ...) annotate("gpusim", 0x67700000 + kind, int(a), int(b))
#define __launch_bounds__(...) __attribute__((GPUSIM_FIGURES(0, __VA_ARGS__, 0, 0)))
#define amdgpu_flat_work_group_size(least, most) GPUSIM_FIGURES(0, most, 0, 0)
#define amdgpu_waves_per_eu(...) GPUSIM_FIGURES(1, __VA_ARGS__, 0, 0)
#define amdgpu_num_vgpr(count) GPUSIM_FIGURES(2, count, 0, 0)
#define amdgpu_num_sgpr(count) GPUSIM_FIGURES(3, count, 0, 0)
#define __amdgpu_flat_work_group_size__ amdgpu_flat_work_group_size
#define __amdgpu_waves_per_eu__ amdgpu_waves_per_eu
#define __amdgpu_num_vgpr__ amdgpu_num_vgpr
#define __amdgpu_num_sgpr__ amdgpu_num_sgpr

// Across the wave.
GPUSIM_DEVICE unsigned __lane_id() {
  unsigned lane;
  asm("gpusim_wave.lane %0;" : "=r"(lane));
  return lane;
}
GPUSIM_DEVICE unsigned long long __ballot(int holds) {
  unsigned long long mask;
  asm volatile("gpusim_wave.ballot %0, %1;" : "=l"(mask) : "r"(holds));
  return mask;
}
#define GPUSIM_PERMUTE(mode)                                                                   \
  template <class T>                                                                           \
  GPUSIM_DEVICE T gpusim_lane_##mode(T value, int lane) {                                      \
    int words[(sizeof(T) + 3) / 4] = {};                                                       \
    __builtin_memcpy(words, &value, sizeof value);                                             \
    for (int& word : words) asm volatile("gpusim_wave." #mode " %0, %0, %1;" : "+r"(word) : "r"(lane)); \
    __builtin_memcpy(&value, words, sizeof value);                                             \
    return value;                                                                              \
  }
GPUSIM_PERMUTE(index) GPUSIM_PERMUTE(any) GPUSIM_PERMUTE(push)
GPUSIM_DEVICE unsigned long long __activemask() { return __ballot(1); }
GPUSIM_DEVICE int __any(int holds) { return __ballot(holds) != 0; }
GPUSIM_DEVICE int __all(int holds) { return __ballot(!holds) == 0; }
GPUSIM_DEVICE unsigned long long __ballot64(int holds) { return __ballot(holds); }
GPUSIM_DEVICE unsigned long long __ballot_sync(unsigned long long mask, int holds) { return __ballot(holds) & mask; }
GPUSIM_DEVICE int __any_sync(unsigned long long mask, int holds) { return __ballot_sync(mask, holds) != 0; }
GPUSIM_DEVICE int __all_sync(unsigned long long mask, int holds) { return __ballot_sync(mask, !holds) == 0; }
GPUSIM_DEVICE void __syncwarp(unsigned long long = ~0ull) { __threadfence_block(); }
GPUSIM_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
GPUSIM_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
GPUSIM_DEVICE unsigned long long __lanemask_gt() { return ~1ull << __lane_id() & ~0ull >> (64 - warpSize); }
#define GPUSIM_WAVE_SHUFFLE(name, from)                                                                 \
  template <class T>                                                                                    \
  GPUSIM_DEVICE T name(T value, int by, int width = warpSize) {                                         \
    const int self = __lane_id(), first = self & -width;                                                \
    return gpusim_lane_index(value, from);                                                              \
  }                                                                                                     \
  template <class T>                                                                                    \
  GPUSIM_DEVICE T name##_sync(unsigned long long, T value, int by, int width = warpSize) { return name(value, by, width); }
GPUSIM_WAVE_SHUFFLE(__shfl, first + (by & (width - 1)))
GPUSIM_WAVE_SHUFFLE(__shfl_up, self - by < first ? self : self - by)
GPUSIM_WAVE_SHUFFLE(__shfl_down, self + by >= first + width ? self : self + by)
GPUSIM_WAVE_SHUFFLE(__shfl_xor, (self ^ by) >= first + width ? self : self ^ by)

// DPP, by the control's encoding. A lane that has no source gives -1.
GPUSIM_DEVICE int gpusim_dpp_source(int lane, int control) {
  const int by = control & 15, place = lane & 15, row = lane - place;
  if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
  if (control < 0x110) return place + by < 16 ? lane + by : -1;
  if (control < 0x120) return place >= by ? lane - by : -1;
  if (control < 0x130) return row + ((place - by) & 15);
  if (control == 0x130) return lane < 63 ? lane + 1 : -1;
  if (control == 0x138) return lane - 1;
  if (control < 0x140) return (control == 0x134 ? lane + 1 : lane - 1) & 63;
  if (control < 0x142) return lane ^ (control == 0x140 ? 15 : 7);
  if (control < 0x150) return (control == 0x142 ? row : lane & 32) - 1;
  return control < 0x160 ? row + by : lane ^ by;
}
template <class T>
GPUSIM_DEVICE T gpusim_dpp(T old, T value, int control, int rows, int banks, bool reads_zero) {
  const int lane = __lane_id(), from = gpusim_dpp_source(lane, control);
  const T moved = gpusim_lane_index(value, from);
  const bool has_source = (__activemask() >> (from & 63) & 1) & (from >= 0);
  return (rows >> lane / 16 & banks >> lane / 4 % 4 & 1) == 0 ? old : has_source ? moved : reads_zero ? T(0) : old;
}
#define __builtin_amdgcn_update_dpp(old, value, ...) gpusim_dpp<__typeof__(+(value))>(old, value, __VA_ARGS__)
#define __builtin_amdgcn_mov_dpp(value, ...) __builtin_amdgcn_update_dpp(0, value, __VA_ARGS__)
GPUSIM_DEVICE int __builtin_amdgcn_ds_swizzle(int value, int pattern) {
  const int lane = __lane_id(), kept = pattern & 31, set = pattern >> 5 & 31;
  if (pattern >= 0xE000) __trap();
  const int rotated = (((pattern & 0x400 ? lane - set : lane + set) & ~kept & 31) | (lane & (32 | kept)));
  return gpusim_lane_index(value, pattern >= 0xC000   ? rotated
                                  : pattern >= 0x8000 ? gpusim_dpp_source(lane, pattern & 0xFF)
                                                      : ((lane & (32 | kept)) | set) ^ pattern >> 10);
}
GPUSIM_DEVICE int __builtin_amdgcn_ds_bpermute(int address, int value) { return gpusim_lane_index(value, address >> 2); }
GPUSIM_DEVICE int __builtin_amdgcn_ds_permute(int address, int value) { return gpusim_lane_push(value, address >> 2); }
GPUSIM_DEVICE int __builtin_amdgcn_readlane(int value, int lane) { return gpusim_lane_any(value, lane); }
GPUSIM_DEVICE int __builtin_amdgcn_readfirstlane(int value) { return gpusim_lane_any(value, __ffsll(__activemask()) - 1); }
GPUSIM_DEVICE unsigned long long __builtin_amdgcn_ballot_w64(bool holds) { return __ballot(holds); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_ballot_w32(bool holds) { return __ballot(holds); }
GPUSIM_DEVICE unsigned long long __builtin_amdgcn_read_exec() { return __activemask(); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_read_exec_lo() { return __activemask(); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_read_exec_hi() { return __activemask() >> 32; }
GPUSIM_DEVICE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned a) { return a + __popc(mask & __lanemask_lt()); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned a) { return a + __popc(mask & __lanemask_lt() >> 32); }
GPUSIM_DEVICE constexpr unsigned __builtin_amdgcn_wavefrontsize() { return warpSize; }

// Indices, barriers and hints.
#define GPUSIM_AXIS(axis)                                                                                 \
  GPUSIM_DEVICE unsigned __builtin_amdgcn_workitem_id_##axis() { return threadIdx.axis; }                 \
  GPUSIM_DEVICE unsigned __builtin_amdgcn_workgroup_id_##axis() { return blockIdx.axis; }                 \
  GPUSIM_DEVICE unsigned short __builtin_amdgcn_workgroup_size_##axis() { return blockDim.axis; }         \
  GPUSIM_DEVICE unsigned __builtin_amdgcn_grid_size_##axis() { return gridDim.axis * blockDim.axis; }
GPUSIM_AXIS(x) GPUSIM_AXIS(y) GPUSIM_AXIS(z)
GPUSIM_DEVICE void __builtin_amdgcn_s_barrier() { __syncthreads(); }
GPUSIM_DEVICE void __builtin_amdgcn_wave_barrier() { __threadfence_block(); }
template <class... Spaces>
GPUSIM_DEVICE void __builtin_amdgcn_fence(int, const char* scope, Spaces...) { scope[0] == 'w' ? __threadfence_block() : __threadfence(); }
GPUSIM_DEVICE unsigned long __builtin_amdgcn_s_memtime() { return clock64(); }
GPUSIM_DEVICE void __builtin_amdgcn_s_sleep(int) { __nanosleep(0); }
GPUSIM_DEVICE void __builtin_amdgcn_s_waitcnt(int) {}
GPUSIM_DEVICE void __builtin_amdgcn_s_setprio(short) {}
GPUSIM_DEVICE void __builtin_amdgcn_iglp_opt(int) {}
GPUSIM_DEVICE void __builtin_amdgcn_sched_barrier(int) {}
GPUSIM_DEVICE void __builtin_amdgcn_sched_group_barrier(int, int, int) {}

// Arithmetic.
template <class T, int N>
using gpusim_vector __attribute__((vector_size(N * sizeof(T)))) = T;
GPUSIM_DEVICE float __builtin_amdgcn_rcpf(float a) { return __nvvm_div_approx_ftz_f(1, a); }
GPUSIM_DEVICE float __builtin_amdgcn_rsqf(float a) { return __nvvm_rsqrt_approx_ftz_f(a); }
GPUSIM_DEVICE float __builtin_amdgcn_sqrtf(float a) { return __nvvm_sqrt_approx_ftz_f(a); }
GPUSIM_DEVICE float __builtin_amdgcn_exp2f(float a) { return __nvvm_ex2_approx_ftz_f(a); }
GPUSIM_DEVICE float __builtin_amdgcn_logf(float a) { return __nvvm_lg2_approx_ftz_f(a); }
GPUSIM_DEVICE float __builtin_amdgcn_sinf(float turns) { return __sinf(turns * 6.2831853f); }
GPUSIM_DEVICE float __builtin_amdgcn_cosf(float turns) { return __cosf(turns * 6.2831853f); }
GPUSIM_DEVICE double __builtin_amdgcn_rcp(double a) { return 1 / a; }
GPUSIM_DEVICE double __builtin_amdgcn_rsq(double a) { return rsqrt(a); }
GPUSIM_DEVICE double __builtin_amdgcn_sqrt(double a) { return sqrt(a); }
GPUSIM_DEVICE float __builtin_amdgcn_fractf(float a) { return isfinite(a) ? fminf(a - floorf(a), 0x1.fffffep-1f) : a - a; }
GPUSIM_DEVICE float __builtin_amdgcn_ldexpf(float a, int power) { return ldexpf(a, power); }
GPUSIM_DEVICE float __builtin_amdgcn_fmed3f(float a, float b, float c) { return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c)); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned by) { return __funnelshift_r(low, high, by); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_alignbyte(unsigned high, unsigned low, unsigned by) { return __funnelshift_r(low, high, 8 * by); }
GPUSIM_WORDS(gpusim_ubfe, unsigned, "bfe.u32")
GPUSIM_WORDS(gpusim_sbfe, unsigned, "bfe.s32")
GPUSIM_DEVICE unsigned __builtin_amdgcn_ubfe(unsigned a, unsigned from, unsigned bits) { return gpusim_ubfe(a, from & 31, bits & 31); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_sbfe(unsigned a, unsigned from, unsigned bits) { return gpusim_sbfe(a, from & 31, bits & 31); }
GPUSIM_DEVICE unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors) {
  unsigned nibbles = 0, kept = 0, ones = 0;
  for (int i = 0; i < 4; ++i) {
    const unsigned selector = selectors >> 8 * i & 255;
    nibbles |= (selector < 8 ? selector : 9 + 2 * (selector & 3)) << 4 * i;
    kept |= (selector < 12 ? 255u : 0) << 8 * i, ones |= (selector > 12 ? 255u : 0) << 8 * i;
  }
  return (__nvvm_prmt(low, high, nibbles) & kept) | ones;
}
GPUSIM_DEVICE int __builtin_amdgcn_sdot4(int a, int b, int c, bool clamps) {
  return clamps ? max(min(c + 0ll + __dp4a(a, b, 0), 0ll + INT_MAX), 0ll + INT_MIN) : __dp4a(a, b, c);
}
GPUSIM_DEVICE unsigned __builtin_amdgcn_udot4(unsigned a, unsigned b, unsigned c, bool clamps) {
  return clamps ? min(c + 0ull + __dp4a(a, b, 0u), 0ull + UINT_MAX) : __dp4a(a, b, c);
}
template <class Halves>
GPUSIM_DEVICE float __builtin_amdgcn_fdot2(Halves a, Halves b, float c, bool clamps) {
  const float sum = fmaf(a[1], b[1], fmaf(a[0], b[0], c));
  return clamps ? __saturatef(sum) : sum;
}
template <class T>
GPUSIM_DEVICE T unsafeAtomicAdd(T* at, T value) { return atomicAdd(at, value); }
GPUSIM_DEVICE void atomicAddNoRet(float* at, float value) { atomicAdd(at, value); }

// Matrix products. The sums are updated in place; each factor is passed as eight words, of which the first are read.
#define GPUSIM_NAMED(at, words, i) [words##i] at(words[i])
#define GPUSIM_QUOTED(at, words, i) "%[" #words #i "]"
#define GPUSIM_COMMA() ,
#define GPUSIM_QUOTED_COMMA() ","
#define GPUSIM_LIST2(f, s, ...) f(__VA_ARGS__, 0) s() f(__VA_ARGS__, 1)
#define GPUSIM_FOUR(f, s, a, b, c, d, ...) f(__VA_ARGS__, a) s() f(__VA_ARGS__, b) s() f(__VA_ARGS__, c) s() f(__VA_ARGS__, d)
#define GPUSIM_LIST4(f, s, ...) GPUSIM_FOUR(f, s, 0, 1, 2, 3, __VA_ARGS__)
#define GPUSIM_LIST8(f, s, ...) GPUSIM_LIST4(f, s, __VA_ARGS__) s() GPUSIM_FOUR(f, s, 4, 5, 6, 7, __VA_ARGS__)
#define GPUSIM_LIST16(f, s, ...)                                                           \
  GPUSIM_LIST8(f, s, __VA_ARGS__) s() GPUSIM_FOUR(f, s, 8, 9, 10, 11, __VA_ARGS__) s()     \
  GPUSIM_FOUR(f, s, 12, 13, 14, 15, __VA_ARGS__)
#define GPUSIM_LIST32(f, s, ...)                                                           \
  GPUSIM_LIST16(f, s, __VA_ARGS__) s() GPUSIM_FOUR(f, s, 16, 17, 18, 19, __VA_ARGS__) s()  \
  GPUSIM_FOUR(f, s, 20, 21, 22, 23, __VA_ARGS__) s() GPUSIM_FOUR(f, s, 24, 25, 26, 27, __VA_ARGS__) s() \
  GPUSIM_FOUR(f, s, 28, 29, 30, 31, __VA_ARGS__)
#define GPUSIM_TUPLE(count, words) "{" GPUSIM_LIST##count(GPUSIM_QUOTED, GPUSIM_QUOTED_COMMA, , words) "}"
#define GPUSIM_PRODUCT(form, count)                                                                               \
  int d[count], x[8] = {}, y[8] = {};                                                                             \
  __builtin_memcpy(d, &c, sizeof d), __builtin_memcpy(x, &a, sizeof a), __builtin_memcpy(y, &b, sizeof b);        \
  asm volatile("gpusim_wave.mma." form " " GPUSIM_TUPLE(count, d) ", " GPUSIM_TUPLE(8, x) ", " GPUSIM_TUPLE(8, y) ";" \
               : GPUSIM_LIST##count(GPUSIM_NAMED, GPUSIM_COMMA, "+r", d)                                          \
               : GPUSIM_LIST8(GPUSIM_NAMED, GPUSIM_COMMA, "r", x), GPUSIM_LIST8(GPUSIM_NAMED, GPUSIM_COMMA, "r", y)); \
  __builtin_memcpy(&c, d, sizeof d);                                                                              \
  return c
// cbsz and abid give one product's A to its neighbours; blgp rearranges the lanes of B.
template <class Factor>
GPUSIM_DEVICE void gpusim_broadcast(Factor& a, Factor& b, int rows, int cbsz, int abid, int blgp) {
  const int lane = __lane_id();
  if (cbsz != 0) a = gpusim_lane_any(a, (lane & ~(((1 << cbsz) - 1) * rows)) | abid * rows);
  if (blgp != 0) b = gpusim_lane_any(b, blgp < 3 ? lane % 32 + 32 * (blgp - 1) : blgp == 3 ? lane + 16 : lane % 16 + 16 * (blgp - 4));
}
// For f64, blgp negates.
GPUSIM_DEVICE void gpusim_broadcast(double&, double&, int, int, int, int blgp) {
  if (blgp != 0) __trap();
}
typedef gpusim_vector<_Float16, 4> gpusim_f16x4;
typedef gpusim_vector<short, 2> gpusim_i16x2;
typedef gpusim_vector<short, 4> gpusim_i16x4;
typedef gpusim_vector<float, 2> gpusim_f32x2;
#define GPUSIM_MFMA_OF(Sums, name, rows, depth, input, Factor, count)                                     \
  GPUSIM_DEVICE Sums __builtin_amdgcn_mfma_##name(Factor a, Factor b, Sums c, int cbsz, int abid, int blgp) { \
    gpusim_broadcast(a, b, rows, cbsz, abid, blgp);                                                       \
    GPUSIM_PRODUCT("m" #rows "n" #rows "k" #depth "." input, count);                                      \
  }
#define GPUSIM_MFMA(sum, rows, depth, suffix, input, Factor, count) \
  GPUSIM_MFMA_OF(gpusim_##sum##_sums<count>, sum##_##rows##x##rows##x##depth##suffix, rows, depth, input, Factor, count)
template <int Words> using gpusim_f32_sums = gpusim_vector<float, Words>;
template <int Words> using gpusim_i32_sums = gpusim_vector<int, Words>;
// Each kind of input has forms for 2, 4 and 16 products at once, and two for one.
#define GPUSIM_MFMA_FAMILY(sum, depth, twice, four_times, ...)                                                         \
  GPUSIM_MFMA(sum, 32, depth, __VA_ARGS__, 32) GPUSIM_MFMA(sum, 16, depth, __VA_ARGS__, 16)                            \
  GPUSIM_MFMA(sum, 4, depth, __VA_ARGS__, 4) GPUSIM_MFMA(sum, 32, twice, __VA_ARGS__, 16)                              \
  GPUSIM_MFMA(sum, 16, four_times, __VA_ARGS__, 4)
GPUSIM_MFMA_FAMILY(f32, 1, 2, 4, f32, "f32", float)
GPUSIM_MFMA_FAMILY(f32, 4, 8, 16, f16, "f16", gpusim_f16x4)
GPUSIM_MFMA_FAMILY(f32, 2, 4, 8, bf16, "bf16", gpusim_i16x2)
GPUSIM_MFMA_FAMILY(f32, 4, 8, 16, bf16_1k, "bf16", gpusim_i16x4)
GPUSIM_MFMA_FAMILY(i32, 4, 8, 16, i8, "i8", int)
#define GPUSIM_MFMA_BYTES(sum, ...) GPUSIM_MFMA(sum, 32, 16, __VA_ARGS__, long, 16) GPUSIM_MFMA(sum, 16, 32, __VA_ARGS__, long, 4)
GPUSIM_MFMA_BYTES(i32, _i8, "i8")
GPUSIM_MFMA_BYTES(f32, _fp8_fp8, "e4m3z") GPUSIM_MFMA_BYTES(f32, _fp8_bf8, "e4m3z.mixed")
GPUSIM_MFMA_BYTES(f32, _bf8_bf8, "e5m2z") GPUSIM_MFMA_BYTES(f32, _bf8_fp8, "e5m2z.mixed")
GPUSIM_MFMA(f32, 32, 4, _xf32, "tf32", gpusim_f32x2, 16) GPUSIM_MFMA(f32, 16, 8, _xf32, "tf32", gpusim_f32x2, 4)
typedef gpusim_vector<double, 4> gpusim_f64x4;
GPUSIM_MFMA_OF(gpusim_f64x4, f64_16x16x4f64, 16, 4, "f64", double, 8)
GPUSIM_MFMA_OF(double, f64_4x4x4f64, 4, 4, "f64", double, 2)
#define GPUSIM_WMMA(input, T)                                                                                     \
  GPUSIM_DEVICE gpusim_f32_sums<8> __builtin_amdgcn_wmma_f32_16x16x16_##input##_w32(gpusim_vector<T, 16> a, gpusim_vector<T, 16> b, \
                                                                                    gpusim_f32_sums<8> c) {       \
    GPUSIM_PRODUCT("w16n16k16." #input, 8);                                                                       \
  }
GPUSIM_WMMA(f16, _Float16) GPUSIM_WMMA(bf16, short)

// HIP's header brings these. The standard library looks at CUDA's macros once, and users' code must not see them.
#include <cstdint>
#include <cstdio>
#include <limits>
#include <utility>
#undef __CUDA_ARCH__
#undef __CUDACC__
#undef __CUDA__
#undef __NVPTX__
#undef __PTX__
#define __HIP__ 1
#define __HIP_PLATFORM_AMD__ 1
#define __HIP_PLATFORM_HCC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60400000
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ 1
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_DOUBLES__ 1
#define __HIP_ARCH_HAS_WARP_VOTE__ 1
#define __HIP_ARCH_HAS_WARP_BALLOT__ 1
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ 1
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ 1
#define __HIP_ARCH_HAS_3DGRID__ 1
#define __AMDGCN__ 1
#define __AMDGPU__ 1
#define __AMDGCN_WAVEFRONT_SIZE GPUSIM_AMD_LANES
#define __AMDGCN_WAVEFRONT_SIZE__ GPUSIM_AMD_LANES
#endif
