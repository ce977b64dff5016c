// C = A * B^T in bf16, with tiles of 128 x 192. The two blocks of a cluster share their B, and each fetches half of it.
#include <cuda_bf16.h>

#include "hopper.cuh"

constexpr int kStages = 5, kRows = 128, kColumns = 192, kDepth = 64;
struct Stage {
  __nv_bfloat16 a[kRows][kDepth], b[kColumns][kDepth];
};

__device__ inline u64 swizzled_rows(const void* p) { return 0x4000'0040'0000'0000 | shared(p) >> 4 & 0x3FFF; }

#define EIGHT(i)                                              \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), \
  "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define TEN(tens)                                                      \
  "%" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" \
  #tens "5, %" #tens "6, %" #tens "7, %" #tens "8, %" #tens "9, "
__device__ inline void accumulate(float (&d)[96], u64 a, u64 b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n192k16.f32.bf16.bf16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6)
               TEN(7) TEN(8) "%90, %91, %92, %93, %94, %95}, %96, %97, 1, 1, 1, 0, 0;"
               : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56), EIGHT(64),
                 EIGHT(72), EIGHT(80), EIGHT(88)
               : "l"(a), "l"(b));
}

KERNEL __cluster_dims__(2) __launch_bounds__(288, 1) multicast_gemm(MAP a, MAP b, __nv_bfloat162* c, int n, int k) {
  extern __shared__ __align__(1024) Stage ring[];
  __shared__ u64 full[kStages], vacant[kStages];
  const u32 t = threadIdx.x, rank = blockIdx.x % 2, steps = k / kDepth;
  if (t < kStages) init(&full[t], 1), init(&vacant[t], 4);
  async_fence();
  sync_cluster();
  if (t == 256) {
#pragma unroll 1
    for (u32 i = 0; i < steps; ++i) {
      const u32 s = i % kStages, half = rank * kColumns / 2;
      wait(&vacant[s], ~(i / kStages) & 1);
      arrive_expecting(&full[s], sizeof(Stage));
      load_box(ring[s].a, &a, i * kDepth, blockIdx.x * kRows, &full[s]);
      multicast_box(ring[s].b[half], &b, i * kDepth, blockIdx.y * kColumns + half, &full[s], 0b11);
    }
  } else if (t < 256) {
    float d[96] = {};
#pragma unroll 1
    for (u32 i = 0; i < steps; ++i) {
      const Stage& stage = ring[i % kStages];
      wait(&full[i % kStages], i / kStages & 1);
      PTX("wgmma.fence.sync.aligned;");
#pragma unroll
      for (int j = 0; j < kDepth; j += 16)
        accumulate(d, swizzled_rows(&stage.a[t / 128 * 64][j]), swizzled_rows(&stage.b[0][j]));
      PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;");
      if (i > 0 && t % 128 < 2)
        PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(in_block(t % 2, &vacant[(i - 1) % kStages])));
    }
    PTX("wgmma.wait_group.sync.aligned 0;");
#pragma unroll
    for (float& sum : d) asm volatile("" : "+f"(sum));  // keeps the conversions behind the wait
    c += (size_t{blockIdx.x * kRows + t / 32 * 16 + t % 32 / 4} * n + blockIdx.y * kColumns) / 2 + t % 4;
#pragma unroll
    for (int j = 0; j < 48; ++j) c[j % 2 * 4 * n + j / 2 * 4] = __floats2bfloat162_rn(d[2 * j], d[2 * j + 1]);
  }
  __syncwarp();
  sync_cluster();
}
