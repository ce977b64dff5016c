// Kernels that each do little but one kind of instruction, to find what the simulator is slowest at.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr int kSteps = 16;
constexpr unsigned kWords = 1 << 20;  // of `data`, which holds random bits

__shared__ unsigned table[1024];

// Eight independent chains of `step`, from and to the thread's words.
template <class Step>
__device__ void repeat(unsigned* data, Step step) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x[8];
  for (int i = 0; i < 8; ++i) x[i] = data[(thread + i * 1024) % kWords];
#pragma unroll 1
  for (int n = 0; n < kSteps; ++n) {
#pragma unroll
    for (int i = 0; i < 8; ++i) x[i] = step(x[i], x[(i + 1) % 8]);
  }
  data[kWords + thread] = x[0] ^ x[1] ^ x[2] ^ x[3] ^ x[4] ^ x[5] ^ x[6] ^ x[7];
}

template <class To, class From>
__device__ To as(From from) {
  return *reinterpret_cast<To*>(&from);
}

#define CORNER(name, result) \
  extern "C" __global__ void name(unsigned* data) { \
    repeat(data, [&](unsigned a, unsigned b) -> unsigned { return result; }); \
  }

__device__ unsigned product_f16(unsigned a, unsigned b) {
  float d[4] = {};
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%4,%5}, {%5,%4}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a & 0xBBFFBBFF), "r"(b & 0xBBFFBBFF));
  return as<unsigned>(d[0]);
}

__device__ unsigned product_i8(unsigned a, unsigned b) {
  int d[4] = {};
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%4,%5}, {%5,%4}, {%0,%1,%2,%3};"
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
      : "r"(a), "r"(b));
  return d[0] + a;
}

__device__ unsigned branches(unsigned a, unsigned b) {
  for (unsigned left = a % 4; left > 0; --left) asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(a) : "r"(b));
  return a + b;
}

CORNER(packed_halves, as<unsigned>(__hfma2(as<__half2>(a), as<__half2>(b), as<__half2>(b))))
CORNER(packed_bfloats, as<unsigned>(__hfma2(as<__nv_bfloat162>(a), as<__nv_bfloat162>(b), as<__nv_bfloat162>(b))))
CORNER(conversions, as<unsigned>(__floats2half2_rn(__low2float(as<__half2>(a)), static_cast<float>(b))))
CORNER(doubles, __double2hiint(fma(__hiloint2double(a, b), __hiloint2double(b, a), 1.0)))
CORNER(directed_rounding, as<unsigned>(__fmaf_rd(as<float>(a), 0.5f, as<float>(b))))
CORNER(transcendentals, as<unsigned>(__sinf(__log2f(exp2f(as<float>(a)) + 1))))
CORNER(bit_tricks, __byte_perm(__brev(a), __popc(b) + __clz(a), b) + __dp4a(a, b, a))
CORNER(shuffles, __shfl_sync(~0U, a, b) + __ballot_sync(~0U, a < b))
CORNER(divergence, branches(a, b))
CORNER(matrix_f16, product_f16(a, b))
CORNER(matrix_i8, product_i8(a, b))
CORNER(shared_gather, table[a % 1024] = table[b % 1024] + a * 3)
CORNER(shared_atomics, atomicAdd(&table[a % 1024], 0) + b)
CORNER(gather, data[a % kWords] + b)
CORNER(global_atomics, (atomicAdd(&data[2 * kWords - 1 - a % 4096], 1), a * 5 + b))
