// Kernels on the CUDA toolkit's own libraries, so they need nvcc. Each asserts that the library agrees with plain code.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
#include <mma.h>

#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cassert>
#include <cuda/atomic>
#include <cuda/barrier>

#include "frame.cuh"

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

// Folds the block's own `count` inputs, one after another.
template <class T, class Step>
__device__ T fold(const unsigned* in, int first, int count, T total, Step step) {
  for (int i = first; i < first + count; ++i) total = step(total, in[128 * blockIdx.x + i]);
  return total;
}
__device__ unsigned long long sum_of(const unsigned* in, int first, int count) {
  return fold(in, first, count, 0ull, [](unsigned long long total, unsigned item) { return total + item; });
}

KERNEL(cub_sorts) {
  unsigned keys[4], merged[4];
  cub::BlockLoad<unsigned, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(in + 128 * blockIdx.x, keys);
  for (int i = 0; i < 4; ++i) merged[i] = keys[i];
  cub::BlockRadixSort<unsigned, 128, 4>().Sort(keys);
  cub::BlockMergeSort<unsigned, 128, 4>().Sort(merged, [](unsigned a, unsigned b) { return a < b; });
  for (int i = 0; i < 4; ++i) {
    assert(keys[i] == merged[i]);
    assert(fold(in, 0, 512, 0, [&](int below, unsigned item) { return below + (item < keys[i]); }) == 4 * threadIdx.x + i);
  }
  keep(out, 1);
}

KERNEL(cub_collectives) {
  __shared__ unsigned bins[64];
  unsigned key[1] = {in[thread_number()] % 64};
  cub::BlockHistogram<unsigned, 128, 1, 64>().Histogram(key, bins);
  __syncthreads();
  assert(bins[threadIdx.x / 2] == fold(in, 0, 128, 0, [](int n, unsigned item) { return n + (item % 64 == threadIdx.x / 2); }));
  unsigned long long running = in[thread_number()];
  cub::BlockScan<unsigned long long, 128, cub::BLOCK_SCAN_RAKING>().ExclusiveSum(running, running);
  assert(running == sum_of(in, 0, threadIdx.x));
  const double total = cub::BlockReduce<double, 128>().Sum(double(in[thread_number()]));
  assert(threadIdx.x != 0 || total == sum_of(in, 0, 128));
  keep(out, 1);
}

KERNEL(group_tiles) {
  __shared__ unsigned staged[128];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in + 128 * blockIdx.x, sizeof staged);
  cg::wait(block);
  const unsigned value = staged[threadIdx.x];
  const auto eight = cg::tiled_partition<8>(block);
  assert(cg::reduce(eight, value, cg::plus<unsigned>()) == unsigned(sum_of(in, threadIdx.x & ~7, 8)));
  assert(cg::inclusive_scan(eight, value) == unsigned(sum_of(in, threadIdx.x & ~7, threadIdx.x % 8 + 1)));
  const auto alike = cg::labeled_partition(cg::tiled_partition<32>(block), value % 3);
  const auto largest_alike = [&](unsigned most, unsigned item) { return item % 3 == value % 3 ? max(most, item) : most; };
  assert(cg::reduce(alike, value, cg::greater<unsigned>()) == fold(in, threadIdx.x & ~31, 32, 0u, largest_alike));
  keep(out, 1);
}

// Its warps wait for each other in a loop, which the two halves of one 64-lane wave cannot do.
KERNEL(group_of_warps) {
  const auto two_warps = cg::tiled_partition<64>(cg::this_thread_block());
  assert(cg::reduce(two_warps, in[thread_number()], cg::plus<unsigned>()) == unsigned(sum_of(in, threadIdx.x & ~63, 64)));
  keep(out, 1);
}

__device__ unsigned exchanged[512];

KERNEL(group_of_the_grid) {
  exchanged[thread_number()] = in[thread_number()];
  cg::this_grid().sync();
  assert(exchanged[511 - thread_number()] == in[511 - thread_number()]);
  keep(out, 1);
}

KERNEL(barrier_objects) {
  __shared__ alignas(16) unsigned staged[128];
  __shared__ unsigned sum;
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, 128), sum = 0;
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(&staged[threadIdx.x], in + 128 * round + thread_number(), cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();
    cuda::atomic_ref<unsigned, cuda::thread_scope_block>(sum).fetch_add(staged[127 - threadIdx.x]);
    barrier.wait(barrier.arrive());
  }
  assert(sum == unsigned(sum_of(in, 0, 384)));
  keep(out, 1);
}

// Skipping ahead, by matrix powers or by the counter, must land where drawing one by one does.
template <class State>
__device__ void draw(unsigned seed) {
  State stepped, skipped;
  curand_init(seed, threadIdx.x % 2, 0, &stepped);
  curand_init(seed, threadIdx.x % 2, 5, &skipped);
  for (int i = 0; i < 5; ++i) curand(&stepped);
  assert(curand(&stepped) == curand(&skipped));
  const float2 pair = curand_normal2(&stepped);
  const float square = -2 * logf(curand_uniform(&skipped));
  assert(fabsf(pair.x * pair.x + pair.y * pair.y - square) < 1e-3f);
}

KERNEL(curand_generators) {
  draw<curandStateXORWOW_t>(in[thread_number()]);
  draw<curandStatePhilox4_32_10_t>(in[thread_number()]);
  draw<curandStateMRG32k3a_t>(in[thread_number()]);
  // Random123's known answer for a counter and a key of zeros.
  curandStatePhilox4_32_10_t zeros;
  curand_init(in[0] == in[1], 0, 0, &zeros);
  keep(out, curand(&zeros) == 0x6627e8d5);
}

KERNEL(small_types) {
  const unsigned a = in[thread_number()], b = in[thread_number() + 512];
  const float x = int(a % 15) - 7, y = int(b % 15) - 7;
  const __nv_bfloat162 pair = __floats2bfloat162_rn(x, y);
  assert(__low2float(__hfma2(pair, pair, __hmax2(pair, __lowhigh2highlow(pair)))) == x * x + fmaxf(x, y));
  assert(float(__nv_fp8_e4m3(x)) == x && float(__nv_fp8_e5m2(y)) == y);
  unsigned distance = 0;
  for (int shift = 0; shift < 32; shift += 8) distance += abs(int(a >> shift & 255) - int(b >> shift & 255));
  assert(__vsadu4(a, b) == distance);
  const unsigned __int128 wide = static_cast<unsigned __int128>(a) << 90 | b, divisor = b | 1;
  assert(wide - wide / divisor * divisor < divisor);
  keep(out, 1);
}

using Rows = wmma::row_major;
using Columns = wmma::col_major;

template <int M, int N, int K, class Factor, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ void multiply(const unsigned* in, wmma::layout_t layout) {
  __shared__ alignas(32) Stored factors[2][32 * 32];
  __shared__ alignas(32) Sum sums[32 * 32];
  const auto element = [&](int matrix, bool by_rows, int row, int column) {
    return int(in[1024 * matrix + (by_rows ? 32 * row + column : 32 * column + row)] % 7) - 3;
  };
  for (int i = threadIdx.x; i < 1024; i += 128) {
    for (int matrix = 0; matrix < 2; ++matrix) factors[matrix][i] = element(matrix, true, 0, i);
    sums[i] = element(2, true, 0, i);
  }
  __syncthreads();
  if (threadIdx.x < 32) {
    wmma::fragment<wmma::matrix_a, M, N, K, Factor, LayoutA> a;
    wmma::fragment<wmma::matrix_b, M, N, K, Factor, LayoutB> b;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> c;
    wmma::load_matrix_sync(a, factors[0], 32);
    wmma::load_matrix_sync(b, factors[1], 32);
    wmma::load_matrix_sync(c, sums, 32, layout);
    wmma::mma_sync(c, a, b, c);
    wmma::store_matrix_sync(sums, c, 32, wmma::mem_row_major);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < M * N; i += 128) {
    int sum = element(2, layout == wmma::mem_row_major, i / N, i % N);
    for (int k = 0; k < K; ++k) {
      sum += element(0, std::is_same_v<LayoutA, Rows>, i / N, k) * element(1, std::is_same_v<LayoutB, Rows>, k, i % N);
    }
    assert(int(sums[i / N * 32 + i % N]) == sum);
  }
}

KERNEL(wmma_halves) {
  multiply<16, 16, 16, half, half, float, Rows, Columns>(in, wmma::mem_row_major);
  multiply<32, 8, 16, half, half, half, Columns, Rows>(in, wmma::mem_col_major);
  multiply<8, 32, 16, half, half, float, Rows, Rows>(in, wmma::mem_col_major);
  multiply<16, 16, 16, __nv_bfloat16, __nv_bfloat16, float, Columns, Columns>(in, wmma::mem_row_major);
  keep(out, 1);
}

KERNEL(wmma_others) {
  multiply<32, 8, 16, signed char, signed char, int, Rows, Rows>(in, wmma::mem_row_major);
  multiply<16, 16, 8, wmma::precision::tf32, float, float, Rows, Columns>(in, wmma::mem_row_major);
  multiply<8, 8, 4, double, double, double, Columns, Columns>(in, wmma::mem_col_major);
  keep(out, 1);
}
