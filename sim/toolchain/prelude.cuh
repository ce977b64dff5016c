// Included before every .cu and .hip file. Under clang it stands in for the CUDA toolkit; under either compiler it
// adds HIP's names. It is not built with gpusim: the build turns it, with the files after it, into a string.
#ifndef __NVCC__
#pragma clang system_header

#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifndef GPUSIM_AMD_LANES
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
// Clang has no such attribute, so the cap travels as a bound that no block has, and is put right in the PTX.
#define __maxnreg__(registers) __attribute__((launch_bounds(1000000 + (registers))))
// These two stop the first run of clang. gpusim then runs the newest one, and reads the annotation as hip.cpp does HIP's.
#define GPUSIM_PRAGMA_OF(words) _Pragma(#words)
#define GPUSIM_PRAGMA(words) GPUSIM_PRAGMA_OF(words)
#ifdef GPUSIM_ATTRIBUTES
#define GPUSIM_CLUSTER(x, y, z, ...) annotate("gpusim", 0x67700004, int(x), int(y), int(z))
#define __cluster_dims__(...) __attribute__((GPUSIM_CLUSTER(__VA_ARGS__, 1, 1, 1)))
#if __has_attribute(grid_constant)
#define __grid_constant__ __attribute__((grid_constant))
#else
#define __grid_constant__ GPUSIM_PRAGMA(GCC error "this clang lacks __grid_constant__; run tools/install-cuda, or install clang 22")
#endif
#else
#define __cluster_dims__(...) GPUSIM_PRAGMA(GPUSIM_ASK)
#define __grid_constant__ GPUSIM_PRAGMA(GPUSIM_ASK)
#endif
struct __align__(64) CUtensorMap_st { unsigned long long opaque[16]; };
typedef CUtensorMap_st CUtensorMap;
#endif
// These functions have no debug information, so their code is attributed to the caller's line.
#define GPUSIM_DEVICE static __device__ __forceinline__ __attribute__((nodebug))
#define GPUSIM_BOTH static __host__ __device__ __forceinline__ __attribute__((nodebug))

#ifdef GPUSIM_AMD_LANES
#define warpSize gpusim_warp_size
#define uint3 gpusim_index
#include <__clang_cuda_builtin_vars.h>
#undef warpSize
#undef uint3
__device__ constexpr int warpSize = GPUSIM_AMD_LANES;
#else
#include <__clang_cuda_builtin_vars.h>
typedef uint3 gpusim_index;
#endif
#include <stddef.h>

// Vectors. HIP's are one template, whose name is part of a kernel's symbol.
#ifdef GPUSIM_AMD_LANES
template <class T, unsigned N> struct gpusim_elements { T x; };
template <class T> struct alignas(2 * sizeof(T)) gpusim_elements<T, 2> { T x, y; };
template <class T> struct gpusim_elements<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) gpusim_elements<T, 4> { T x, y, z, w; };
#define GPUSIM_VECTOR_OPERATOR(symbol)                                                                \
  __host__ __device__ HIP_vector_type& operator symbol##=(const HIP_vector_type& b) {                 \
    for (unsigned i = 0; i < N; ++i) (&this->x)[i] symbol##= (&b.x)[i];                               \
    return *this;                                                                                     \
  }                                                                                                   \
  __host__ __device__ HIP_vector_type& operator symbol##=(T b) { return *this symbol##= HIP_vector_type(b); }         \
  friend __host__ __device__ HIP_vector_type operator symbol(HIP_vector_type a, HIP_vector_type b) { return a symbol##= b; } \
  friend __host__ __device__ HIP_vector_type operator symbol(HIP_vector_type a, T b) { return a symbol##= b; }        \
  friend __host__ __device__ HIP_vector_type operator symbol(T a, HIP_vector_type b) { return HIP_vector_type(a) symbol##= b; }
template <class T, unsigned N>
struct HIP_vector_type : gpusim_elements<T, N> {
  HIP_vector_type() = default;
  __host__ __device__ explicit HIP_vector_type(T all) {
    for (unsigned i = 0; i < N; ++i) (&this->x)[i] = all;
  }
  template <class... Each, class = char[sizeof...(Each) == N ? 1 : -1]>
  __host__ __device__ constexpr HIP_vector_type(Each... each) : gpusim_elements<T, N>{static_cast<T>(each)...} {}
  GPUSIM_VECTOR_OPERATOR(+) GPUSIM_VECTOR_OPERATOR(-) GPUSIM_VECTOR_OPERATOR(*) GPUSIM_VECTOR_OPERATOR(/)
  friend __host__ __device__ HIP_vector_type operator-(HIP_vector_type a) { return a * T(-1); }
};
#define GPUSIM_VECTOR_TYPES(name, T)                                       \
  using name##1 = HIP_vector_type<T, 1>; using name##2 = HIP_vector_type<T, 2>; \
  using name##3 = HIP_vector_type<T, 3>; using name##4 = HIP_vector_type<T, 4>;
typedef char gpusim_char;
struct gpusim_index { unsigned x, y, z; };
#else
#define GPUSIM_VECTOR_TYPES(name, T)                                                      \
  struct name##1 { T x; };                                                           \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                               \
  struct name##3 { T x, y, z; };                                                     \
  struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; };
typedef signed char gpusim_char;
#endif
#define GPUSIM_VECTORS(name, T)                                                      \
  GPUSIM_VECTOR_TYPES(name, T)                                                       \
  GPUSIM_BOTH name##1 make_##name##1(T x) { return name##1{x}; }                     \
  GPUSIM_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  GPUSIM_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  GPUSIM_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GPUSIM_VECTORS(char, gpusim_char)
GPUSIM_VECTORS(uchar, unsigned char)
GPUSIM_VECTORS(short, short)
GPUSIM_VECTORS(ushort, unsigned short)
GPUSIM_VECTORS(int, int)
GPUSIM_VECTORS(uint, unsigned)
GPUSIM_VECTORS(long, long)
GPUSIM_VECTORS(ulong, unsigned long)
GPUSIM_VECTORS(longlong, long long)
GPUSIM_VECTORS(ulonglong, unsigned long long)
GPUSIM_VECTORS(float, float)
GPUSIM_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
};
#define GPUSIM_INDEX(name)                                                                  \
  __device__ inline __cuda_builtin_##name##_t::operator dim3() const { return {x, y, z}; }  \
  __device__ inline __cuda_builtin_##name##_t::operator gpusim_index() const { return {x, y, z}; }
GPUSIM_INDEX(threadIdx)
GPUSIM_INDEX(blockIdx)
GPUSIM_INDEX(blockDim)
GPUSIM_INDEX(gridDim)

// The device runtime.
extern "C" {
__device__ int printf(const char*, ...);
__device__ int vprintf(const char*, const char*);
__device__ void* malloc(size_t);
__device__ void free(void*);
__device__ __attribute__((noreturn)) void __assertfail(const char*, const char*, unsigned, const char*, size_t);
GPUSIM_DEVICE void __assert_fail(const char* test, const char* file, unsigned line, const char* function) {
  __assertfail(test, file, line, function, 1);
}
GPUSIM_DEVICE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
GPUSIM_DEVICE void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
}
GPUSIM_DEVICE void __trap() { asm volatile("trap;"); }
GPUSIM_DEVICE long clock() { return __nvvm_read_ptx_sreg_clock(); }
GPUSIM_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
GPUSIM_DEVICE void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" ::"r"(time)); }

// Bits.
#define GPUSIM_CAST(name, To, From) GPUSIM_DEVICE To name(From a) { return __builtin_bit_cast(To, a); }
GPUSIM_CAST(__float_as_int, int, float)
GPUSIM_CAST(__float_as_uint, unsigned, float)
GPUSIM_CAST(__int_as_float, float, int)
GPUSIM_CAST(__uint_as_float, float, unsigned)
GPUSIM_CAST(__double_as_longlong, long long, double)
GPUSIM_CAST(__longlong_as_double, double, long long)
GPUSIM_DEVICE int __double2hiint(double a) { return __double_as_longlong(a) >> 32; }
GPUSIM_DEVICE int __double2loint(double a) { return __double_as_longlong(a); }
GPUSIM_DEVICE double __hiloint2double(int high, int low) { return __builtin_bit_cast(double, int2{low, high}); }
GPUSIM_DEVICE int __popc(unsigned a) { return __builtin_popcount(a); }
GPUSIM_DEVICE int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
GPUSIM_DEVICE int __clz(int a) { return a == 0 ? 32 : __builtin_clz(a); }
GPUSIM_DEVICE int __clzll(long long a) { return a == 0 ? 64 : __builtin_clzll(a); }
GPUSIM_DEVICE int __ffs(int a) { return __builtin_ffs(a); }
GPUSIM_DEVICE int __ffsll(long long a) { return __builtin_ffsll(a); }
GPUSIM_DEVICE unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
GPUSIM_DEVICE unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }
GPUSIM_DEVICE int __mulhi(int a, int b) { return __nvvm_mulhi_i(a, b); }
GPUSIM_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return __nvvm_mulhi_ui(a, b); }
GPUSIM_DEVICE long long __mul64hi(long long a, long long b) { return __nvvm_mulhi_ll(a, b); }
GPUSIM_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __nvvm_mulhi_ull(a, b); }
GPUSIM_DEVICE int __mul24(int a, int b) { return __nvvm_mul24_i(a, b); }
GPUSIM_DEVICE unsigned __umul24(unsigned a, unsigned b) { return __nvvm_mul24_ui(a, b); }
GPUSIM_DEVICE unsigned __byte_perm(unsigned a, unsigned b, unsigned c) { return __nvvm_prmt(a, b, c & 0x7777); }
#define GPUSIM_WORDS(name, T, instruction)                                        \
  GPUSIM_DEVICE T name(T a, T b, T c) {                                           \
    asm(instruction " %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));       \
    return a;                                                                     \
  }
GPUSIM_WORDS(__sad, int, "sad.s32")
GPUSIM_WORDS(__usad, unsigned, "sad.u32")
GPUSIM_WORDS(__dp4a, int, "dp4a.s32.s32")
GPUSIM_WORDS(__dp4a, unsigned, "dp4a.u32.u32")
GPUSIM_WORDS(__funnelshift_l, unsigned, "shf.l.wrap.b32")
GPUSIM_WORDS(__funnelshift_r, unsigned, "shf.r.wrap.b32")
GPUSIM_WORDS(__funnelshift_lc, unsigned, "shf.l.clamp.b32")
GPUSIM_WORDS(__funnelshift_rc, unsigned, "shf.r.clamp.b32")

// Barriers and warps. __syncthreads is built into clang.
GPUSIM_DEVICE int __syncthreads_count(int holds) { return __nvvm_bar0_popc(holds); }
GPUSIM_DEVICE int __syncthreads_and(int holds) { return __nvvm_bar0_and(holds); }
GPUSIM_DEVICE int __syncthreads_or(int holds) { return __nvvm_bar0_or(holds); }
GPUSIM_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
GPUSIM_DEVICE void __threadfence() { __nvvm_membar_gl(); }
GPUSIM_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
#ifndef GPUSIM_AMD_LANES
GPUSIM_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
GPUSIM_DEVICE int __all_sync(unsigned mask, int holds) { return __nvvm_vote_all_sync(mask, holds); }
GPUSIM_DEVICE int __any_sync(unsigned mask, int holds) { return __nvvm_vote_any_sync(mask, holds); }
GPUSIM_DEVICE int __uni_sync(unsigned mask, int holds) { return __nvvm_vote_uni_sync(mask, holds); }
GPUSIM_DEVICE unsigned __ballot_sync(unsigned mask, int holds) { return __nvvm_vote_ballot_sync(mask, holds); }
GPUSIM_DEVICE unsigned __activemask() { return __ballot_sync(~0u, 1); }
template <class T>
GPUSIM_DEVICE unsigned __match_any_sync(unsigned mask, T value) {
  unsigned words[2] = {};
  __builtin_memcpy(words, &value, sizeof value);
  const unsigned low = __nvvm_match_any_sync_i32(mask, words[0]);
  return sizeof value > 4 ? low & __nvvm_match_any_sync_i32(mask, words[1]) : low;
}
#define GPUSIM_SHUFFLE(name, builtin, clamp)                                            \
  template <class T>                                                                    \
  GPUSIM_DEVICE T name(unsigned mask, T value, int lane, int width = 32) {              \
    int words[(sizeof(T) + 3) / 4] = {};                                                \
    __builtin_memcpy(words, &value, sizeof value);                                      \
    for (int& word : words) word = builtin(mask, word, lane, (32 - width) << 8 | clamp); \
    __builtin_memcpy(&value, words, sizeof value);                                      \
    return value;                                                                       \
  }
GPUSIM_SHUFFLE(__shfl_sync, __nvvm_shfl_sync_idx_i32, 31)
GPUSIM_SHUFFLE(__shfl_up_sync, __nvvm_shfl_sync_up_i32, 0)
GPUSIM_SHUFFLE(__shfl_down_sync, __nvvm_shfl_sync_down_i32, 31)
GPUSIM_SHUFFLE(__shfl_xor_sync, __nvvm_shfl_sync_bfly_i32, 31)
#define GPUSIM_REDUCE(name, T, builtin) GPUSIM_DEVICE T __reduce_##name##_sync(unsigned mask, T a) { return builtin(a, mask); }
GPUSIM_REDUCE(add, int, __nvvm_redux_sync_add)
GPUSIM_REDUCE(add, unsigned, __nvvm_redux_sync_add)
GPUSIM_REDUCE(min, int, __nvvm_redux_sync_min)
GPUSIM_REDUCE(min, unsigned, __nvvm_redux_sync_umin)
GPUSIM_REDUCE(max, int, __nvvm_redux_sync_max)
GPUSIM_REDUCE(max, unsigned, __nvvm_redux_sync_umax)
GPUSIM_REDUCE(and, unsigned, __nvvm_redux_sync_and)
GPUSIM_REDUCE(or, unsigned, __nvvm_redux_sync_or)
GPUSIM_REDUCE(xor, unsigned, __nvvm_redux_sync_xor)
#endif

// Memory.
template <class T>
GPUSIM_DEVICE T __ldg(const T* at) { return *at; }
GPUSIM_DEVICE size_t __cvta_generic_to_global(const void* at) { return reinterpret_cast<size_t>(at); }
GPUSIM_DEVICE size_t __cvta_generic_to_shared(const void* at) {
  return reinterpret_cast<size_t>((const __attribute__((address_space(3))) void*)at);
}
#define GPUSIM_ATOMIC(name, T, builtin, As) \
  GPUSIM_DEVICE T name(T* at, T value) { return builtin(reinterpret_cast<As*>(at), value); }
#define GPUSIM_ATOMICS(T, Signed, suffix, ordered_suffix)                       \
  GPUSIM_ATOMIC(atomicAdd, T, __nvvm_atom_add_gen_##suffix, Signed)             \
  GPUSIM_ATOMIC(atomicExch, T, __nvvm_atom_xchg_gen_##suffix, Signed)           \
  GPUSIM_ATOMIC(atomicAnd, T, __nvvm_atom_and_gen_##suffix, Signed)             \
  GPUSIM_ATOMIC(atomicOr, T, __nvvm_atom_or_gen_##suffix, Signed)               \
  GPUSIM_ATOMIC(atomicXor, T, __nvvm_atom_xor_gen_##suffix, Signed)             \
  GPUSIM_ATOMIC(atomicMin, T, __nvvm_atom_min_gen_##ordered_suffix, T)          \
  GPUSIM_ATOMIC(atomicMax, T, __nvvm_atom_max_gen_##ordered_suffix, T)          \
  GPUSIM_DEVICE T atomicSub(T* at, T value) { return atomicAdd(at, -value); }   \
  GPUSIM_DEVICE T atomicCAS(T* at, T expected, T value) {                       \
    return __nvvm_atom_cas_gen_##suffix(reinterpret_cast<Signed*>(at), expected, value); \
  }
GPUSIM_ATOMICS(int, int, i, i)
GPUSIM_ATOMICS(unsigned, int, i, ui)
GPUSIM_ATOMICS(long long, long long, ll, ll)
GPUSIM_ATOMICS(unsigned long long, long long, ll, ull)
GPUSIM_ATOMIC(atomicInc, unsigned, __nvvm_atom_inc_gen_ui, unsigned)
GPUSIM_ATOMIC(atomicDec, unsigned, __nvvm_atom_dec_gen_ui, unsigned)
GPUSIM_ATOMIC(atomicAdd, float, __nvvm_atom_add_gen_f, float)
GPUSIM_ATOMIC(atomicAdd, double, __nvvm_atom_add_gen_d, double)
GPUSIM_DEVICE float atomicExch(float* at, float value) {
  return __int_as_float(atomicExch(reinterpret_cast<int*>(at), __float_as_int(value)));
}

// Textures. A texel of type T has the first channels of four words.
typedef unsigned long long cudaTextureObject_t;
template <class T>
GPUSIM_DEVICE auto gpusim_texel(const unsigned* words, int) -> decltype(T::x, T()) {
  using Channel = decltype(T::x);
  Channel channels[sizeof(T) / sizeof(Channel)];
  for (Channel& channel : channels) __builtin_memcpy(&channel, words++, sizeof channel);
  return __builtin_bit_cast(T, channels);
}
template <class T>
GPUSIM_DEVICE T gpusim_texel(const unsigned* words, long) {
  T texel;
  __builtin_memcpy(&texel, words, sizeof texel);
  return texel;
}
#define GPUSIM_FETCH(form, coordinates, ...)                                    \
  unsigned words[4];                                                            \
  asm("tex." form " {%0, %1, %2, %3}, [%4, {" coordinates "}];"                 \
      : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])          \
      : "l"(texture), __VA_ARGS__);                                             \
  return gpusim_texel<T>(words, 0)
template <class T>
GPUSIM_DEVICE T tex1Dfetch(cudaTextureObject_t texture, int x) { GPUSIM_FETCH("1d.v4.u32.s32", "%5", "r"(x)); }
template <class T>
GPUSIM_DEVICE T tex1D(cudaTextureObject_t texture, float x) { GPUSIM_FETCH("1d.v4.u32.f32", "%5", "f"(x)); }
template <class T>
GPUSIM_DEVICE T tex2D(cudaTextureObject_t texture, float x, float y) {
  GPUSIM_FETCH("2d.v4.u32.f32", "%5, %6", "f"(x), "f"(y));
}
template <class T>
GPUSIM_DEVICE T tex3D(cudaTextureObject_t texture, float x, float y, float z) {
  GPUSIM_FETCH("3d.v4.u32.f32", "%5, %6, %7, %7", "f"(x), "f"(y), "f"(z));
}

// Halves.
struct __half {
  unsigned short bits;
  __half() = default;
  __host__ __device__ __half(float a) : bits(__builtin_bit_cast(unsigned short, static_cast<_Float16>(a))) {}
  __host__ __device__ operator float() const { return __builtin_bit_cast(_Float16, bits); }
};
struct __align__(4) __half2 { __half x, y; };
typedef __half half;
typedef __half2 half2;
GPUSIM_CAST(__half_as_ushort, unsigned short, __half)
GPUSIM_CAST(__ushort_as_half, __half, unsigned short)
GPUSIM_BOTH __half __float2half(float a) { return a; }
GPUSIM_BOTH __half __float2half_rn(float a) { return a; }
GPUSIM_BOTH float __half2float(__half a) { return a; }
GPUSIM_BOTH __half2 make_half2(__half x, __half y) { return {x, y}; }
GPUSIM_BOTH __half2 __halves2half2(__half x, __half y) { return {x, y}; }
GPUSIM_BOTH __half2 __half2half2(__half a) { return {a, a}; }
GPUSIM_BOTH __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
GPUSIM_BOTH __half2 __float2half2_rn(float a) { return {a, a}; }
GPUSIM_BOTH __half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
GPUSIM_BOTH float2 __half22float2(__half2 a) { return {a.x, a.y}; }
GPUSIM_BOTH __half __low2half(__half2 a) { return a.x; }
GPUSIM_BOTH __half __high2half(__half2 a) { return a.y; }
GPUSIM_BOTH float __low2float(__half2 a) { return a.x; }
GPUSIM_BOTH float __high2float(__half2 a) { return a.y; }
#define GPUSIM_HALF_FUNCTION(name, T, Bits, constraint, instruction)                                       \
  GPUSIM_DEVICE T name(T a, T b) {                                                                         \
    Bits d;                                                                                                \
    asm(instruction " %0, %1, %2;"                                                                         \
        : "=" constraint(d) : constraint(__builtin_bit_cast(Bits, a)), constraint(__builtin_bit_cast(Bits, b))); \
    return __builtin_bit_cast(T, d);                                                                       \
  }
#define GPUSIM_HALF_FUNCTIONS(name)                                           \
  GPUSIM_HALF_FUNCTION(__h##name, __half, unsigned short, "h", #name ".f16")  \
  GPUSIM_HALF_FUNCTION(__h##name##2, __half2, unsigned, "r", #name ".f16x2")
GPUSIM_HALF_FUNCTIONS(add)
GPUSIM_HALF_FUNCTIONS(sub)
GPUSIM_HALF_FUNCTIONS(mul)
GPUSIM_HALF_FUNCTIONS(min)
GPUSIM_HALF_FUNCTIONS(max)
GPUSIM_DEVICE __half __hdiv(__half a, __half b) { return static_cast<float>(a) / static_cast<float>(b); }
GPUSIM_DEVICE __half2 __hdiv2(__half2 a, __half2 b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }
GPUSIM_DEVICE __half __hfma(__half a, __half b, __half c) {
  asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(c.bits) : "h"(a.bits), "h"(b.bits));
  return c;
}
GPUSIM_DEVICE __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  unsigned d = __builtin_bit_cast(unsigned, c);
  asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(d) : "r"(__builtin_bit_cast(unsigned, a)), "r"(__builtin_bit_cast(unsigned, b)));
  return __builtin_bit_cast(__half2, d);
}
#define GPUSIM_HALF_OPERATOR(symbol, name)                                                        \
  GPUSIM_DEVICE __half operator symbol(__half a, __half b) { return name(a, b); }                 \
  GPUSIM_DEVICE __half2 operator symbol(__half2 a, __half2 b) { return name##2(a, b); }           \
  GPUSIM_DEVICE __half& operator symbol##=(__half& a, __half b) { return a = name(a, b); }        \
  GPUSIM_DEVICE __half2& operator symbol##=(__half2& a, __half2 b) { return a = name##2(a, b); }
GPUSIM_HALF_OPERATOR(+, __hadd)
GPUSIM_HALF_OPERATOR(-, __hsub)
GPUSIM_HALF_OPERATOR(*, __hmul)
GPUSIM_HALF_OPERATOR(/, __hdiv)

// The host's side is never run. It is declared so that a file with a main() compiles.
enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
typedef cudaError_t cudaError;
typedef struct gpusim_stream* cudaStream_t;
typedef struct gpusim_event* cudaEvent_t;
struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock;
  char gcnArchName[256];
  int major, minor, multiProcessorCount, warpSize, maxThreadsPerBlock, regsPerBlock, clockRate;
};
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, void* stream = nullptr);
const char* cudaGetErrorString(cudaError_t error);
const char* cudaGetErrorName(cudaError_t error);
#define GPUSIM_HOST_FUNCTION(name) \
  template <class... Arguments>    \
  cudaError_t cuda##name(const Arguments&...);
#elif defined(GPUSIM_HIP)
#include <cuda_fp16.h>
#define GPUSIM_HOST_FUNCTION(name)
#endif

#ifdef GPUSIM_HOST_FUNCTION
#define GPUSIM_HOST(name)                                 \
  GPUSIM_HOST_FUNCTION(name)                              \
  template <class... Arguments>                           \
  cudaError_t hip##name(const Arguments&...) { return cudaSuccess; }
GPUSIM_HOST(Malloc) GPUSIM_HOST(MallocManaged) GPUSIM_HOST(MallocHost) GPUSIM_HOST(HostMalloc) GPUSIM_HOST(HostAlloc)
GPUSIM_HOST(Free) GPUSIM_HOST(FreeHost) GPUSIM_HOST(HostFree) GPUSIM_HOST(Memset) GPUSIM_HOST(MemsetAsync)
GPUSIM_HOST(Memcpy) GPUSIM_HOST(MemcpyAsync) GPUSIM_HOST(MemcpyToSymbol) GPUSIM_HOST(MemcpyFromSymbol)
GPUSIM_HOST(DeviceSynchronize) GPUSIM_HOST(DeviceReset) GPUSIM_HOST(GetLastError) GPUSIM_HOST(PeekAtLastError)
GPUSIM_HOST(GetDevice) GPUSIM_HOST(SetDevice) GPUSIM_HOST(GetDeviceCount) GPUSIM_HOST(GetDeviceProperties)
GPUSIM_HOST(StreamCreate) GPUSIM_HOST(StreamDestroy) GPUSIM_HOST(StreamSynchronize) GPUSIM_HOST(EventCreate)
GPUSIM_HOST(EventDestroy) GPUSIM_HOST(EventRecord) GPUSIM_HOST(EventSynchronize) GPUSIM_HOST(EventElapsedTime)
GPUSIM_HOST(GetSymbolAddress) GPUSIM_HOST(GetSymbolSize) GPUSIM_HOST(MemcpyToSymbolAsync) GPUSIM_HOST(MemGetInfo)
GPUSIM_HOST(MallocPitch) GPUSIM_HOST(Memcpy2D) GPUSIM_HOST(Memset2D) GPUSIM_HOST(MallocAsync) GPUSIM_HOST(FreeAsync)
GPUSIM_HOST(MemPrefetchAsync) GPUSIM_HOST(HostRegister) GPUSIM_HOST(HostUnregister) GPUSIM_HOST(HostGetDevicePointer)
GPUSIM_HOST(StreamWaitEvent) GPUSIM_HOST(StreamQuery) GPUSIM_HOST(EventQuery) GPUSIM_HOST(LaunchCooperativeKernel)
GPUSIM_HOST(OccupancyMaxActiveBlocksPerMultiprocessor) GPUSIM_HOST(OccupancyMaxPotentialBlockSize)
#endif
