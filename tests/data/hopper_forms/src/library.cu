// Asynchronous copies as libcu++ writes them.
#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#pragma nv_diag_suppress static_var_with_dynamic_init

// The copy aligned to 16 bytes becomes a bulk copy, and the other becomes cp.async.
extern "C" __global__ void barrier_copies(const unsigned* in, unsigned* out) {
  __shared__ alignas(16) unsigned wide[512], narrow[300];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x), cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  block.sync();
  unsigned sum = 0;
#pragma unroll 1
  for (int turn = 0; turn < 3; ++turn, in += 1024) {
    cuda::memcpy_async(block, wide, in, cuda::aligned_size_t<16>(sizeof wide), barrier);
    cuda::memcpy_async(block, narrow, in + 513, cuda::aligned_size_t<4>(sizeof narrow), barrier);
    barrier.arrive_and_wait();
    sum = 3 * sum + wide[511 - 3 * threadIdx.x] * narrow[299 - 2 * threadIdx.x];
    block.sync();
  }
  out[threadIdx.x] = sum;
}

// For 256 threads. Each block filters `tiles` tiles of 1,024 words through three stages.
extern "C" __global__ void pipeline_filter(const unsigned* in, unsigned* out, int tiles) {
  constexpr int kStages = 3, kWords = 1024;
  __shared__ alignas(16) unsigned ring[kStages][kWords];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  const size_t first = size_t{blockIdx.x} * tiles * kWords;
#pragma unroll 1
  for (int tile = 0, fetched = 0; tile < tiles; ++tile) {
#pragma unroll 1
    for (; fetched < min(tiles, tile + kStages); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&ring[fetched % kStages][4 * threadIdx.x], in + first + fetched * kWords + 4 * threadIdx.x,
                         cuda::aligned_size_t<16>(16), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    const unsigned* words = ring[tile % kStages];
    for (int j = 0; j < 4; ++j) {
      const int i = 256 * j + threadIdx.x;
      out[first + tile * kWords + i] = words[(i + kWords - 1) % kWords] + 2 * words[i] + words[(i + 1) % kWords];
    }
    pipeline.consumer_release();
  }
}
