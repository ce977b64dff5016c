// Tensor maps that a kernel makes or edits, multicast boxes, and a tiled copy.
#include "hopper.cuh"

#define REPLACE(field, operands, ...) \
  PTX("tensormap.replace.tile." field ".shared::cta.b1024." operands ";", "r"(shared(draft)), ##__VA_ARGS__)

// By one whole warp.
__device__ inline void publish(CUtensorMap* map, const u32* draft) {
  __syncwarp();
  PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;",
      "l"(map), "r"(shared(draft)));
  PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(map));
  __syncwarp();
}

__device__ inline void show_box(const CUtensorMap* map, int x, int y, u32 bytes, u32* out) {
  __shared__ alignas(1024) u32 box[512];
  __shared__ u64 full;
  EACH(i, 512) box[i] = 0xAAAAAAAA;
  if (threadIdx.x == 0) init(&full, 1);
  async_fence();
  __syncwarp();
  if (threadIdx.x == 0) arrive_expecting(&full, bytes), load_box(box, map, x, y, &full);
  wait(&full, 0);
  EACH(i, 512) out[i] = box[i];
  __syncwarp();
  if (threadIdx.x == 0) PTX("mbarrier.inval.shared.b64 [%0];", "r"(shared(&full)));
}

// For one warp. `in` is 40 rows of 64 words.
KERNEL maps_from_nothing(const u32* in, CUtensorMap* scratch, u32* plain, u32* swizzled, u32* tf32, u32* ftz) {
  __shared__ alignas(128) u32 draft[32];
  const bool leader = threadIdx.x == 0;
  draft[threadIdx.x] = 0;
  __syncwarp();
  if (leader) {
    REPLACE("global_address", "b64 [%0], %1", "l"(in));
    REPLACE("rank", "b32 [%0], 1");
    REPLACE("global_dim", "b32 [%0], 0, 60");
    REPLACE("global_dim", "b32 [%0], 1, 40");
    REPLACE("global_stride", "b64 [%0], 0, %1", "l"(256ull));
    REPLACE("box_dim", "b32 [%0], 0, 16");
    REPLACE("box_dim", "b32 [%0], 1, 12");
    REPLACE("element_stride", "b32 [%0], 0, 1");
    REPLACE("element_stride", "b32 [%0], 1, 1");
    REPLACE("elemtype", "b32 [%0], 2");
    REPLACE("interleave_layout", "b32 [%0], 0");
    REPLACE("swizzle_mode", "b32 [%0], 0");
    REPLACE("fill_mode", "b32 [%0], 0");
  }
  publish(scratch, draft);
  show_box(scratch, 48, 30, 768, plain);
  if (leader) {
    REPLACE("swizzle_mode", "b32 [%0], 2");
    REPLACE("element_stride", "b32 [%0], 1, 2");
  }
  publish(scratch + 1, draft);
  show_box(scratch + 1, 8, 3, 384, swizzled);
  if (leader) {
    REPLACE("swizzle_mode", "b32 [%0], 0");
    REPLACE("element_stride", "b32 [%0], 1, 1");
    REPLACE("box_dim", "b32 [%0], 1, 32");
    REPLACE("fill_mode", "b32 [%0], 1");
    REPLACE("elemtype", "b32 [%0], 8");
  }
  publish(scratch + 2, draft);
  show_box(scratch + 2, 0, 9, 2048, ftz);
  if (leader) REPLACE("elemtype", "b32 [%0], 11");
  publish(scratch + 3, draft);
  show_box(scratch + 3, 0, 9, 2048, tf32);
}

// For one warp. The map has boxes of 8 by 8 words, and its copy is edited where it lies in global memory.
KERNEL maps_edited(MAP original, const u32* other, CUtensorMap* scratch, u32* before, u32* after) {
  reinterpret_cast<u32*>(scratch)[threadIdx.x] = reinterpret_cast<const u32*>(&original)[threadIdx.x];
  PTX("fence.proxy.tensormap::generic.release.gpu;");
  __syncwarp();
  PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(scratch));
  show_box(scratch, 4, 2, 256, before);
  if (threadIdx.x == 0) {
    PTX("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;", "l"(scratch), "l"(other));
    PTX("tensormap.replace.tile.global_dim.global.b1024.b32 [%0], 1, 9;", "l"(scratch));
    PTX("tensormap.replace.tile.box_dim.global.b1024.b32 [%0], 0, 12;", "l"(scratch));
    PTX("fence.proxy.tensormap::generic.release.gpu;");
    PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(scratch));
  }
  show_box(scratch, 4, 2, 384, after);
}

// For clusters of four, and boxes of 8 rows of 32 words. Each block sends one box to all but the next block.
KERNEL tensor_multicast(MAP in, u32* out) {
  __shared__ alignas(1024) u32 boxes[1024];
  __shared__ u64 full;
  const u32 rank = SPECIAL("cluster_ctarank");
  EACH(i, 1024) boxes[i] = 0xAAAAAAAA;
  if (threadIdx.x == 0) init(&full, 1);
  async_fence();
  sync_cluster();
  if (threadIdx.x == 0) {
    arrive_expecting(&full, 3 * 1024);
    multicast_box(boxes + 256 * rank, &in, 4 * blockIdx.x, 8 * blockIdx.x, &full, 15 ^ 1 << (rank + 1) % 4);
  }
  wait(&full, 0);
  EACH(i, 1024) out[1024 * blockIdx.x + i] = boxes[i];
  sync_cluster();
}

// One thread of each block copies a row of boxes, each 32 rows of 64 words, through a ring of four buffers.
KERNEL tensor_copy(MAP in, MAP out, int boxes) {
  constexpr int kStages = 4, kAhead = 2, kRows = 32, kColumns = 64;
  __shared__ alignas(128) u32 ring[kStages][kRows * kColumns];
  __shared__ u64 full[kStages];
  if (threadIdx.x != 0) return;
  for (u64& barrier : full) init(&barrier, 1);
  async_fence();
  const int x = blockIdx.x * boxes * kColumns, y = blockIdx.y * kRows;
#pragma unroll 1
  for (int i = 0; i < boxes + kAhead; ++i) {
    if (i < boxes) {
      PTX("cp.async.bulk.wait_group.read %0;", "n"(kStages - kAhead - 1));
      arrive_expecting(&full[i % kStages], sizeof ring[0]);
      load_box(ring[i % kStages], &in, x + i * kColumns, y, &full[i % kStages]);
    }
    if (const int done = i - kAhead; done >= 0) {
      wait(&full[done % kStages], done / kStages % 2);
      store_box(&out, x + done * kColumns, y, ring[done % kStages]);
      PTX("cp.async.bulk.commit_group;");
    }
  }
  PTX("cp.async.bulk.wait_group.read 0;");
}
