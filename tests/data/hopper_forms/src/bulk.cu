// Bulk copies and reductions without a tensor map.
#include "hopper.cuh"

#define COMPLETES ".mbarrier::complete_tx::bytes"

KERNEL bulk_copies(const u32* in, u32* loaded, u32* stored) {
  __shared__ alignas(128) u32 data[2048];
  __shared__ u64 full;
  EACH(i, 2048) data[i] = i;
  if (threadIdx.x == 0) init(&full, 3);
  async_fence();
  __syncthreads();
  if (threadIdx.x < 2) {  // lanes of one instruction make a copy each
    const u32 t = threadIdx.x, bytes = 16 + 32 * t;
    arrive_expecting(&full, bytes);
    PTX("cp.async.bulk.shared::cluster.global" COMPLETES " [%0], [%1], %2, [%3];", "r"(shared(data + 4 + 20 * t)),
        "l"(in + 12 + 100 * t), "r"(bytes), "r"(shared(&full)));
  } else if (threadIdx.x == 32) {  // the bytes may land before they are expected
    const u64 policy = LONG("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;");
    PTX("cp.async.bulk.prefetch.L2.global [%0], 4096;", "l"(in + 256));
    PTX("cp.async.bulk.shared::cta.global" COMPLETES ".L2::cache_hint [%0], [%1], 5008, [%2], %3;",
        "r"(shared(data + 100)), "l"(in + 260), "r"(shared(&full)), "l"(policy));
    arrive_expecting(&full, 5008);
  }
  wait(&full, 0);
  EACH(i, 2048) loaded[i] = data[i];
  __syncthreads();
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (u32 turn = 0; turn < 4; ++turn) {  // two buffers, each changed once its last copy has read it
    u32* buffer = data + turn % 2 * 512;
    PTX("cp.async.bulk.wait_group.read 1;");
    buffer[turn] = 1000 + turn;
    async_fence();
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;",
        "l"(stored + 4 + 500 * turn), "r"(shared(buffer)), "r"(1936 - 16 * turn));
  }
  PTX("cp.async.bulk.wait_group 0;");
  stored[0] = *static_cast<volatile u32*>(stored + 1507);
}

// Each operation has 256 bytes of its type's buffer. Its operands are the 256 bytes that follow the last one's.
#define REDUCE(operation)                                                                             \
  if (threadIdx.x == 0)                                                                               \
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation " [%0], [%1], 256;", "l"(to), \
        "r"(shared(data)));                                                                           \
  to += 64;
#define OF_TYPE(buffer, count, reductions)                                  \
  {                                                                         \
    u32* to = buffer;                                                       \
    if (threadIdx.x < 64) data[threadIdx.x] = to[64 * count + threadIdx.x]; \
    async_fence();                                                          \
    __syncthreads();                                                        \
    reductions finish_bulk();                                               \
    __syncthreads();                                                        \
  }
#define ORDERED(add, type) REDUCE(add type) REDUCE("min" type) REDUCE("max" type)
#define BITWISE(type) REDUCE("and" type) REDUCE("or" type) REDUCE("xor" type)

KERNEL bulk_reductions(u32* u32s, u32* s32s, u32* u64s, u32* s64s, u32* counters, u32* f16s, u32* bf16s, u32* f32s,
                       u32* f64s) {
  __shared__ alignas(16) u32 data[64];
  OF_TYPE(u32s, 6, ORDERED("add", ".u32") BITWISE(".b32"))
  OF_TYPE(s32s, 3, ORDERED("add", ".s32"))
  OF_TYPE(u64s, 6, ORDERED("add", ".u64") BITWISE(".b64"))
  OF_TYPE(s64s, 2, REDUCE("min.s64") REDUCE("max.s64"))
  OF_TYPE(counters, 2, REDUCE("inc.u32") REDUCE("dec.u32"))
  OF_TYPE(f16s, 3, ORDERED("add.noftz", ".f16"))
  OF_TYPE(bf16s, 3, ORDERED("add.noftz", ".bf16"))
  OF_TYPE(f32s, 1, REDUCE("add.f32"))
  OF_TYPE(f64s, 1, REDUCE("add.f64"))
}

#define REDUCE_IN_NEXT(row, operation)                                                                      \
  PTX("cp.reduce.async.bulk.shared::cluster.shared::cta" COMPLETES "." operation " [%0], [%1], 128, [%2];", \
      "r"(in_block(next, sums[row])), "r"(shared(mine + 32 * (row % 4))), "r"(in_block(next, &full)));

// For clusters of four.
KERNEL bulk_in_cluster(const u32* in, u32* copied, u32* multicast, u32* reduced) {
  constexpr u32 kReductions = 12;
  __shared__ alignas(128) u32 mine[128], inbox[128], common[256], sums[kReductions][32];
  __shared__ u64 full;
  const u32 rank = SPECIAL("cluster_ctarank"), next = (rank + 1) % 4;
  in += 1024 * blockIdx.x;
  EACH(i, 128) mine[i] = i < 96 ? in[i] : in[i] % 8, inbox[i] = 1;
  EACH(i, 256) common[i] = 2;
  EACH(i, 32 * kReductions) sums[0][i] = i / 32 % 4 < 3 ? in[128 + i] : in[128 + i] % 8;
  if (threadIdx.x == 0) init(&full, 1);
  async_fence();
  sync_cluster();
  if (threadIdx.x == 0) {
    arrive_expecting(&full, 400 + 512 + (rank % 2 ? 256 : 0) + 128 * kReductions);
    PTX("cp.async.bulk.shared::cluster.shared::cta" COMPLETES " [%0], [%1], 400, [%2];", "r"(in_block(next, inbox + 8)),
        "r"(shared(mine + 4)), "r"(in_block(next, &full)));
    if (rank % 2 == 0)  // block 0 sends to all, and block 2 to the odd ones
      PTX("cp.async.bulk.shared::cluster.global" COMPLETES ".multicast::cluster [%0], [%1], %2, [%3], %4;",
          "r"(shared(common + 72 * rank)), "l"(in + 600), "r"(rank ? 256 : 512), "r"(shared(&full)),
          "h"(static_cast<unsigned short>(rank ? 0b1010 : 0b1111)));
    REDUCE_IN_NEXT(0, "add.u32") REDUCE_IN_NEXT(1, "add.s32") REDUCE_IN_NEXT(2, "add.u64") REDUCE_IN_NEXT(3, "inc.u32")
    REDUCE_IN_NEXT(4, "min.u32") REDUCE_IN_NEXT(5, "min.s32") REDUCE_IN_NEXT(6, "max.u32") REDUCE_IN_NEXT(7, "dec.u32")
    REDUCE_IN_NEXT(8, "max.s32") REDUCE_IN_NEXT(9, "and.b32") REDUCE_IN_NEXT(10, "or.b32") REDUCE_IN_NEXT(11, "xor.b32")
  }
  wait_for_cluster(&full, 0);
  EACH(i, 128) copied[128 * blockIdx.x + i] = inbox[i];
  EACH(i, 256) multicast[256 * blockIdx.x + i] = common[i];
  EACH(i, 32 * kReductions) reduced[32 * kReductions * blockIdx.x + i] = sums[0][i];
  sync_cluster();
}
