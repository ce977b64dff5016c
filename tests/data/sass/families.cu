// One kernel for each family of machine instructions that the recorded PTX forms do not reach. Each runs as one block
// of 64 threads, and writes `out`, 1,024 words that start as zero. outputs.txt has the CRC-32 of each `out`.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace cg = cooperative_groups;

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* into_table = &table[1];
__constant__ int constants[64] = {5, 6, 7};
__constant__ int* from_constant = &table[2];

__device__ unsigned scrambled(unsigned x) { return (x * 0x9E3779B1u) ^ (x * 0x85EBCA6Bu >> 13); }
__noinline__ __device__ int tripled(int x) { return x * 3 + table[x & 3]; }
__noinline__ __device__ int lessened(int x) { return x - 7; }
__noinline__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int (*functions[2])(int) = {tripled, lessened};

__noinline__ __device__ void update_anywhere(int* words, int by) {
  atomicAdd(words, by);
  atomicAdd(reinterpret_cast<float*>(words) + 1, 1.0f);
  atomicMax(reinterpret_cast<long long*>(words) + 1, static_cast<long long>(by));
}

extern "C" {

__global__ void calls(int* out) {
  const int t = threadIdx.x;
  out[t] = functions[t & 1](t) + fibonacci(t % 11) + *into_table + *from_constant + constants[t];
}

__global__ void switches(int* out) {
  const int t = threadIdx.x;
  int v = scrambled(t) >> 8;
  for (int i = 0; i < 5; ++i) {
    switch (v % 11) {
      case 0: v = constants[v & 3] * 3; break;
      case 1: v += table[v & 3] / 3; break;
      case 2: out[64 + t] += v; continue;
      case 3: v = __popc(v) + i; break;
      case 4: v = (v * v) & 0xFFFFF; break;
      case 5: atomicAdd(out + 128, 1); v += 2; break;
      case 6: v = __brev(v) >> 4; break;
      case 7: v /= t + 1; break;
      case 8: v = sqrtf(v); break;
      case 9: if (i > 2) return; break;
    }
    v += 5;
  }
  out[t] = v;
}

// Lanes of one warp wait for each other.
__global__ void lock(int* out) {
  while (atomicCAS(out, 0, 1) != 0) {
  }
  __threadfence();
  *static_cast<volatile int*>(out + 1) += threadIdx.x;
  __threadfence();
  atomicExch(out, 0);
}

__global__ void relay(int* out) {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = 63;
  __syncthreads();
  while (turn != threadIdx.x) {
  }
  out[threadIdx.x] = out[threadIdx.x + 1] * 3 + threadIdx.x;
  __threadfence_block();
  turn = threadIdx.x - 1;
}

// Lanes meet at different instructions, with masks that are known only at run time.
__global__ void apart(int* out) {
  const int t = threadIdx.x;
  const unsigned all = ~out[1023], half = t & 16 ? all << 16 : all >> 16;
  int v = scrambled(t) & 255;
  if (t & 1) {
    v = __shfl_xor_sync(all, v * 3, 1);
    __syncwarp(all);
    v += __ballot_sync(all, v > 100);
  } else {
    v = __shfl_xor_sync(all, v + 7, 1);
    __syncwarp(all);
    v -= __ballot_sync(all, v > 200);
  }
  out[t] = v;
  out[64 + t] = __match_any_sync(half, t & 3) + __any_sync(half, t == 3) + __shfl_sync(half, v, 5, 16);
#if __CUDA_ARCH__ >= 800
  out[128 + t] = __reduce_add_sync(half, t);
#else
  out[128 + t] = (t & 48) * 16 + 120;
#endif
}

__global__ void barriers(int* out) {
  __shared__ int shared[64];
  const int t = threadIdx.x;
  if (t & 1) {
    shared[t] = t;
    asm volatile("barrier.sync 3;");
    out[t] = shared[63 - t];
  } else {
    shared[t] = -t;
    asm volatile("barrier.sync 3;");
    out[t] = shared[62 - t] * 2;
  }
  asm volatile("bar.sync %0, %1;" ::"r"(out[1023] + 2), "r"(out[1022] + 64));
  if (t < 32) {
    shared[t] = 5 * t;
    asm volatile("bar.arrive 1, 64;");
  } else {
    asm volatile("bar.sync 1, 64;");
    out[64 + t] = shared[t - 32];
  }
  out[128 + t] = __syncthreads_count(t % 3) + 100 * __syncthreads_and(t < 64) + 1000 * __syncthreads_or(t > 64);
}

__global__ void spaces(int* out) {
  __shared__ __align__(8) int shared[64];
  int own[40];
  const int t = threadIdx.x;
  for (int i = 0; i < 40; ++i) own[i] = scrambled(i + t);
  shared[t] = t < 4 ? 0 : t;
  __syncthreads();
  const int* where = t % 4 == 0 ? shared : t % 4 == 1 ? own : t % 4 == 2 ? constants : out + 512;
  out[t] = where[t % 36 + 4] + __isShared(where) + 2 * __isLocal(where) + 4 * __isConstant(where);
  update_anywhere(t & 1 ? shared : out + 256, t);
  __syncthreads();
  out[64 + t] = shared[t];
}

__global__ void copies(int* out) {
  __shared__ int4 shared[192];
  const int t = threadIdx.x;
  int4* wide = reinterpret_cast<int4*>(out);
  wide[t] = {t, 2 * t, 3 * t, 4 * t};
  shared[64 + t] = shared[128 + t] = {9, 9, 9, 9};
  __syncthreads();
  __pipeline_memcpy_async(shared + t, wide + (t ^ 1), 16);
  __pipeline_commit();
  __pipeline_memcpy_async(shared + 64 + t, wide + t, 8, 4);
  __pipeline_memcpy_async(shared + 128 + t, wide + t, 16, 4 * (t % 5));
  __pipeline_commit();
  __pipeline_wait_prior(1);
  wide[64 + t] = shared[t];
  __pipeline_wait_prior(0);
  wide[128 + t] = shared[64 + t];
  wide[192 + t] = shared[128 + t];
}

// Small whole numbers, so that every order of the sums gives the same bits.
__global__ void matrices(int* out) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half a[256], b[256], narrow[256];
  for (int i = threadIdx.x; i < 256; i += 64) a[i] = __int2half_rn(scrambled(i) % 7), b[i] = __int2half_rn(scrambled(~i) % 5);
  __syncthreads();
  if (threadIdx.x < 32) {
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 1);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(reinterpret_cast<float*>(out), sum, 16, mem_row_major);
  } else {
    fragment<matrix_a, 16, 16, 16, half, col_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, half> sum;
    fill_fragment(sum, __int2half_rn(2));
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(narrow, sum, 16, mem_col_major);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 64) out[256 + i] = __half2int_rn(narrow[i]);
}

// Nothing here depends on the thread, so it runs on the uniform datapath.
__global__ void uniform(int* out) {
  const long long a = reinterpret_cast<long long>(out) % 4 - 0x123456789;
  const unsigned c = gridDim.x * 77, b = blockDim.x / 8;
  long long v = blockIdx.x;
  for (int i = blockIdx.x; i < blockDim.x; i += gridDim.x) {
    v += (a >> b) + a * c + __popc(c + i) + __clz(c ^ i) + __brev(c + i) + static_cast<short>(b * 5000 + i) +
         __byte_perm(b, i, 0x1234) + (b < i ? c : 3) + min(b, i) + (a < i * 7ll && c > 3) + __umulhi(c << 20, i << 20);
    out[64 + i] = v;
  }
  out[threadIdx.x] = v >> 32;
}

// Operands that take division and square roots through their slow paths.
__global__ void slow_paths(int* out) {
  const int t = threadIdx.x;
  const float x = __int_as_float(scrambled(t) & (t & 1 ? 0x80FFFFFF : 0x7EFFFFFF)), y = __int_as_float(scrambled(~t) >> (t % 9 + 2) | 1);
  const double u = __hiloint2double(scrambled(t) & (t & 2 ? 0x001FFFFF : 0x7FDFFFFF), t), w = __hiloint2double(scrambled(~t) >> (t % 12 + 2), 1);
  out[t] = __float_as_int(x / y);
  out[64 + t] = __float_as_int(sqrtf(fabsf(x)));
  out[128 + t] = __float_as_int(1 / y);
  double* wide = reinterpret_cast<double*>(out);
  wide[128 + t] = u / w;
  wide[192 + t] = sqrt(u);
  wide[256 + t] = 1 / w;
  const long long big = static_cast<long long>(scrambled(t)) << (t % 32) | t;
  reinterpret_cast<long long*>(out)[320 + t] = big / (scrambled(t + 1) >> t % 30 | 1ll) + big % (t + 3ll);
}

__global__ void groups(int* out) {
  const cg::thread_block block = cg::this_thread_block();
  const int t = threadIdx.x;
  out[t] = cg::reduce(cg::tiled_partition<8>(block), t, cg::plus<int>());
  if (t % 3 == 0) out[64 + t] = cg::labeled_partition(cg::tiled_partition<1>(block), t).size();
#if __CUDA_ARCH__ >= 800
  out[128 + t] = cg::reduce(cg::tiled_partition<64>(block), t, cg::plus<int>());
#else
  out[128 + t] = 2016;
#endif
}

__global__ void heap(int* out) {
  volatile int* own = static_cast<int*>(malloc(16));
  own[threadIdx.x % 4] = threadIdx.x;
  out[threadIdx.x] = own[threadIdx.x % 4] * 2;
  free(const_cast<int*>(own));
}

}  // extern "C"
