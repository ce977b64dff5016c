// Wrappers for the PTX that several of these kernels use. write.py puts a bound on every wait.
#pragma once
#include <cuda.h>

using u32 = unsigned;
using u64 = unsigned long long;

#define KERNEL extern "C" __global__ void
#define MAP const __grid_constant__ CUtensorMap
#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
// The instruction's result is %0.
#define RESULT(type, constraint, text, ...) \
  ({ type result; asm volatile(text : "=" constraint(result) : __VA_ARGS__ : "memory"); result; })
#define WORD(...) RESULT(u32, "r", __VA_ARGS__)
#define LONG(...) RESULT(u64, "l", __VA_ARGS__)
#define TRUTH(text, ...) WORD("{ .reg .pred p; " text " selp.u32 %0, 1, 0, p; }", __VA_ARGS__)
#define SPECIAL(name) WORD("mov.u32 %0, %%" name ";")
#define EACH(i, count) _Pragma("unroll 1") for (u32 i = threadIdx.x; i < (count); i += blockDim.x)

__device__ inline u32 shared(const void* p) { return __cvta_generic_to_shared(p); }
__device__ inline u32 in_block(u32 rank, const void* p) {
  return WORD("mapa.shared::cluster.u32 %0, %1, %2;", "r"(shared(p)), "r"(rank));
}
__device__ inline void init(u64* b, u32 count) {
  PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(shared(b)), "r"(count));
}
__device__ inline u64 arrive(u64* b) { return LONG("mbarrier.arrive.shared.b64 %0, [%1];", "r"(shared(b))); }
__device__ inline void arrive_expecting(u64* b, u32 bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(shared(b)), "r"(bytes));
}
__device__ inline void arrive_in_block(u32 rank, u64* b) {
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(in_block(rank, b)));
}
__device__ inline void wait(u64* b, u32 parity) {
  while (!TRUTH("mbarrier.try_wait.parity.shared.b64 p, [%1], %2;", "r"(shared(b)), "r"(parity))) {}
}
__device__ inline void wait_for_cluster(u64* b, u32 parity) {
  while (!TRUTH("mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], %2;", "r"(shared(b)), "r"(parity))) {}
}
__device__ inline void async_fence() { PTX("fence.proxy.async.shared::cta;"); }
__device__ inline void sync_cluster() { PTX("barrier.cluster.arrive; barrier.cluster.wait;"); }
__device__ inline void finish_bulk() { PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"); }
__device__ inline void load_box(void* to, const void* map, int x, int y, u64* b) {
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];",
      "r"(shared(to)), "l"(map), "r"(x), "r"(y), "r"(shared(b)));
}
__device__ inline void multicast_box(void* to, const void* map, int x, int y, u64* b, unsigned short blocks) {
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%2, %3}], [%4], %5;", "r"(shared(to)), "l"(map), "r"(x), "r"(y), "r"(shared(b)), "h"(blocks));
}
__device__ inline void store_box(const void* map, int x, int y, const void* from) {
  PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", "l"(map), "r"(x), "r"(y),
      "r"(shared(from)));
}
