// Kernels on the CUDA toolkit's own libraries, so they need nvcc.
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
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "frame.cuh"

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

KERNEL(cub_radix_sort) {
  unsigned keys[4];
  cub::BlockLoad<unsigned, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(in + 512 * blockIdx.x, keys);
  cub::BlockRadixSort<unsigned, 128, 4>().Sort(keys);
  for (const unsigned key : keys) keep(out, key);
}

KERNEL(cub_collectives) {
  __shared__ unsigned bins[64];
  unsigned keys[2] = {in[thread_number()] % 64, in[thread_number() + 512] % 64};
  cub::BlockHistogram<unsigned, 128, 2, 64>().Histogram(keys, bins);
  __syncthreads();
  cub::BlockMergeSort<unsigned, 128, 2>().Sort(keys, [](unsigned a, unsigned b) { return a > b; });
  unsigned long long running = in[thread_number()];
  cub::BlockScan<unsigned long long, 128, cub::BLOCK_SCAN_RAKING>().ExclusiveSum(running, running);
  const double total = cub::BlockReduce<double, 128>().Sum(double(keys[0]));
  keep_wide(out, running + keys[1] + bins[threadIdx.x % 64] + (threadIdx.x == 0 ? unsigned(total) : 0));
}

KERNEL(group_tiles) {
  __shared__ unsigned staged[128];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, in + 128 * blockIdx.x, sizeof staged);
  cg::wait(block);
  const unsigned value = staged[127 - threadIdx.x];
  const auto eight = cg::tiled_partition<8>(block);
  keep(out, cg::reduce(eight, value, cg::plus<unsigned>()) + cg::inclusive_scan(eight, value) + eight.ballot(value & 1));
  const auto alike = cg::labeled_partition(cg::tiled_partition<32>(block), value % 3);
  keep(out, alike.size() + alike.thread_rank() + alike.shfl(value, 0) + cg::reduce(alike, value, cg::greater<unsigned>()));
}

KERNEL(group_of_warps) {
  const auto two_warps = cg::tiled_partition<64>(cg::this_thread_block());
  keep(out, cg::reduce(two_warps, in[thread_number()], cg::plus<unsigned>()));
}

__device__ unsigned exchanged[512];

KERNEL(group_of_the_grid) {
  exchanged[thread_number()] = in[thread_number()];
  cg::this_grid().sync();
  keep(out, exchanged[511 - thread_number()]);
}

KERNEL(barrier_objects) {
  __shared__ alignas(16) unsigned staged[128];
  __shared__ unsigned sum;
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, 128), sum = 0;
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(&staged[threadIdx.x], in + 512 * round + thread_number(), cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();
    keep(out, staged[127 - threadIdx.x]);
    cuda::atomic_ref<unsigned, cuda::thread_scope_block>(sum).fetch_add(staged[threadIdx.x]);
    barrier.wait(barrier.arrive());
  }
  keep(out, sum);
}

template <class State>
__device__ void draw(unsigned seed, unsigned* out) {
  State state;
  curand_init(seed, thread_number() % 8, 3, &state);
  keep(out, curand(&state));
  keep(out, __float_as_uint(curand_uniform(&state)));
  keep(out, int(curand_normal(&state) * 16));
  keep(out, int(curand_normal_double(&state) * 4096));
}

KERNEL(curand_xorwow) { draw<curandStateXORWOW_t>(in[thread_number()], out); }
KERNEL(curand_philox) { draw<curandStatePhilox4_32_10_t>(in[thread_number()], out); }
KERNEL(curand_mrg) { draw<curandStateMRG32k3a_t>(in[thread_number()], out); }

// Results are cut to a few digits, since they pass through instructions that PTX only bounds.
KERNEL(math_library) {
  const double x = in[thread_number()] / 4294967296.0 * 0.98 + 0.01;
  const double wide[] = {sin(1e18 * x), tan(x), asin(x), atan2(x, 0.3), exp(x), log(x), pow(x, 2.5), cbrt(x), erf(x), erfinv(x),
                         lgamma(x), tgamma(x), j0(9 * x), y1(x), sinh(x), rsqrt(x), fmod(1e9, x), normcdf(x), hypot(x, 2.0)};
  for (const double result : wide) keep_wide(out, llrint(result * 1e6));
  const float y = x;
  const float narrow[] = {sinf(1e9f * y), tanf(y), acosf(y), expf(y), logf(y), powf(y, 2.5f), erfcf(y), tgammaf(y), tanhf(y)};
  for (const float result : narrow) keep(out, int(result * 8));
}

KERNEL(small_types) {
  const unsigned a = in[thread_number()], b = in[thread_number() + 512];
  const float x = int(a) / 1e8f, y = int(b) / 1e8f;
  const __nv_bfloat162 pair = __floats2bfloat162_rn(x, y);
  keep(out, __float_as_uint(__low2float(__hfma2(pair, pair, __hmax2(pair, __lowhigh2highlow(pair))))));
  keep(out, __nv_fp8_e4m3(x).__x + __nv_fp8_e5m2(y).__x + __half_as_ushort(__hmin(__float2half_rz(x), __half(y))));
  keep(out, __vaddss4(a, b) + __vavgu2(a, b) + __vcmpgts4(a, b) + __vsadu4(a, b) + __dp4a(int(a), int(b), 1) + __fns(a, 3, 2));
  const unsigned __int128 product = (static_cast<unsigned __int128>(a) << 90 | b) / (b | 1);
  keep_wide(out, product >> 20);
}

template <int M, int N, int K, class Factor, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ void multiply(const unsigned* in, unsigned* out, wmma::layout_t layout) {
  __shared__ alignas(32) Stored factors[2][32 * 32];
  __shared__ alignas(32) Sum sums[32 * 32];
  for (int i = threadIdx.x; i < 1024; i += 128) {
    factors[0][i] = int(in[i + blockIdx.x] % 7) - 3;
    factors[1][i] = int(in[i + 1024] % 5) - 2;
    sums[i] = int(in[i + 2048] % 9);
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
  for (int i = threadIdx.x; i < 1024; i += 128) keep(out, int(sums[i]));
}

using Rows = wmma::row_major;
using Columns = wmma::col_major;

KERNEL(wmma_halves) {
  multiply<16, 16, 16, half, half, float, Rows, Columns>(in, out, wmma::mem_row_major);
  multiply<32, 8, 16, half, half, half, Columns, Rows>(in, out, wmma::mem_col_major);
  multiply<8, 32, 16, half, half, float, Rows, Rows>(in, out, wmma::mem_col_major);
  multiply<16, 16, 16, __nv_bfloat16, __nv_bfloat16, float, Columns, Columns>(in, out, wmma::mem_row_major);
}

KERNEL(wmma_others) {
  multiply<32, 8, 16, signed char, signed char, int, Rows, Rows>(in, out, wmma::mem_row_major);
  multiply<16, 16, 8, wmma::precision::tf32, float, float, Rows, Columns>(in, out, wmma::mem_row_major);
  multiply<8, 8, 4, double, double, double, Columns, Columns>(in, out, wmma::mem_col_major);
}
