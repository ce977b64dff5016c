// What random programs do not reach: whole waves, LDS, atomics, calls, variables and the launch's hidden arguments.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void
#define KEEP(value) *at = (value), at += blockDim.x

KERNEL shuffles(int* out) {
  int* at = out + threadIdx.x;
  const int own = threadIdx.x * 3 + 1;
  KEEP(warpSize), KEEP(__lane_id()), KEEP(__shfl(own, 37)), KEEP(__shfl(own, (threadIdx.x + 5) % 16, 16));
  KEEP(__shfl_up(own, 33)), KEEP(__shfl_up(own, 3, 8)), KEEP(__shfl_down(own, 17)), KEEP(__shfl_xor(own, 5));
  KEEP(__shfl_xor(own + 0.5, warpSize / 2) * 2), KEEP(__ballot(own % 5 == 0) >> 28);
  KEEP(__any(threadIdx.x == 40) + 2 * __all(threadIdx.x != 40));
  KEEP(__builtin_amdgcn_readlane(own, 9)), KEEP(__builtin_amdgcn_ds_permute(4 * (threadIdx.x + 7), own));
  KEEP(threadIdx.x % 3 == 2 ? __popcll(__ballot(1)) * 1000 + __builtin_amdgcn_readfirstlane(own) : 0);
}

// Every fifth lane is inactive for the second half.
KERNEL lane_patterns(int* out) {
  int* at = out + threadIdx.x;
  const int own = threadIdx.x + 100;
#define DPP(control) \
  KEEP(__builtin_amdgcn_update_dpp(-1, own, control, 15, 15, false)), \
  KEEP(own + __builtin_amdgcn_update_dpp(0, own, control, 11, 14, true))
#define SWIZZLE(pattern) KEEP(__builtin_amdgcn_ds_swizzle(own, pattern))
#pragma unroll 1
  for (int half = 0; half < 2 && (half == 0 || threadIdx.x % 5 != 0); ++half) {
    DPP(0x1B), DPP(0x103), DPP(0x112), DPP(0x125), DPP(0x140), DPP(0x141);
    SWIZZLE(0x80B1), SWIZZLE(0x401F), SWIZZLE(0x0078), SWIZZLE(0x1C1F), SWIZZLE(0x1259), SWIZZLE(0xC060);
#ifdef __GFX9__
    DPP(0x130), DPP(0x134), DPP(0x138), DPP(0x13C), DPP(0x142), DPP(0x143);
#else
    DPP(0x153), DPP(0x166);
#endif
  }
}

KERNEL atomics(int* out) {
  __shared__ int words[8];
  __shared__ unsigned long long wide;
  __shared__ float real;
  __shared__ short narrow[128];
  const int t = threadIdx.x;
  if (t < 8) words[t] = 50, wide = 0, real = 0;
  narrow[t] = -t;
  __syncthreads();
  for (int* at : {words, out + 16}) {
    atomicAdd(at, t), atomicSub(at + 1, 2), atomicMin(at + 2, 9 - t), atomicMax(at + 3, t), atomicOr(at + 4, 1 << t % 9);
    atomicXor(at + 5, t * t);
    for (int seen = 0, was = -1; seen != was;) was = seen, seen = atomicCAS(at + 6, was, was + 3);
    if (t == 77) out[12 + (at != words)] = atomicExch(at + 7, 5);
  }
  atomicAdd(&wide, 1ull << 31), atomicAdd(&real, 0.5f);
  atomicAdd(reinterpret_cast<float*>(out + 14), 0.25f), atomicAdd(reinterpret_cast<double*>(out + 24), 2.0);
  __syncthreads();
  if (t < 8) out[t] = words[t];
  if (t == 0) out[8] = wide >> 32, out[9] = real, out[10] = narrow[127] + narrow[5];
}

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* pointer = table;
__constant__ short constants[3] = {-7, 8, 9};
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int element(const int* from, int n) { return from[n]; }
__device__ __noinline__ int letter(const int* from, int n) { return from[0] + "wave\n"[n]; }
__device__ int (*functions[2])(const int*, int) = {element, letter};

// Flat pointers lead to scratch, LDS and global memory.
KERNEL calls(int* out) {
  __shared__ int shared[8];
  int local[8];
  const int t = threadIdx.x;
  for (int i = 0; i < 8; ++i) local[i] = t * i, shared[i] = 10 * i;
  __syncthreads();
  const int* from = t % 3 == 0 ? local : t % 3 == 1 ? shared : table;
  out[t] = fibonacci(t % 16) + functions[t % 2](from, t % 4) + pointer[1] + constants[t % 3] + constants[blockIdx.x + 2];
}

struct Mixed {
  char small;
  double real;
  short more[3];
};

KERNEL launch(int* out, char first, Mixed mixed, float4 vector) {
  extern __shared__ int dynamic[];
  const int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  dynamic[t] = threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z;
  __syncthreads();
  if (t != 0 || blockIdx.x != 1 || blockIdx.y != 2 || blockIdx.z != 3) return;
  vector = vector * 2 + make_float4(1, 1, 1, 1);
  const int values[] = {int(blockDim.x), int(blockDim.y), int(blockDim.z), int(gridDim.x), int(gridDim.y), int(gridDim.z),
                        int(__builtin_amdgcn_grid_size_y()), dynamic[89], first, mixed.small, int(mixed.real), mixed.more[2], int(vector.w)};
  for (const int value : values) *out++ = value;
}

// An index that all lanes share keeps the array in registers.
KERNEL indexed(int* out) {
  using Array = int __attribute__((ext_vector_type(16)));
  Array array;
  for (int i = 0; i < 16; ++i) array[i] = threadIdx.x * i;
#pragma unroll 1
  for (unsigned i = 0; i < blockDim.x / 8; ++i) array[i * 5 % 16] += array[i * 3 % 16] + 1;
  out[threadIdx.x] = array[threadIdx.x % 16];
}

// Each lane has an argument of its own.
template <class Real>
__global__ void functions_of(Real* out, const Real* in) {
  Real* at = out + threadIdx.x;
  const Real x = in[threadIdx.x], y = in[blockDim.x + threadIdx.x];
  KEEP(x / y), KEEP(sqrt(fabs(x))), KEEP(sin(x)), KEEP(cos(x)), KEEP(atan(x)), KEEP(tanh(x)), KEEP(log(fabs(x)));
  KEEP(exp(fmin(x, Real(80)))), KEEP(cbrt(x)), KEEP(erf(x)), KEEP(fmod(x, y));
}
template __global__ void functions_of<float>(float*, const float*);
template __global__ void functions_of<double>(double*, const double*);
