// Clusters: their special registers, their barrier, and the shared memory of other blocks.
#include "hopper.cuh"

#define XYZ(name) SPECIAL(name ".x") | SPECIAL(name ".y") << 8 | SPECIAL(name ".z") << 16

__device__ inline void show_registers(u32* out) {
  out += 8 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  out[0] = XYZ("clusterid");
  out[1] = XYZ("nclusterid");
  out[2] = XYZ("cluster_ctaid");
  out[3] = XYZ("cluster_nctaid");
  out[4] = SPECIAL("cluster_ctarank");
  out[5] = SPECIAL("cluster_nctarank");
  out[6] = TRUTH("mov.pred p, %%is_explicit_cluster;");
  sync_cluster();
}
KERNEL cluster_registers(u32* out) { show_registers(out); }
KERNEL __cluster_dims__(1, 2, 2) cluster_fixed_shape(u32* out) { show_registers(out); }

// For 64 threads.
KERNEL cluster_addresses(u32* ranks, u32* spaces, u32* values) {
  __shared__ u32 data[64];
  const u32 t = threadIdx.x, i = 64 * blockIdx.x + t, target = t % SPECIAL("cluster_nctarank");
  data[t] = i;
  sync_cluster();
  const u32 window = in_block(target, data + t);
  const u64 generic = LONG("mapa.u64 %0, %1, %2;", "l"(data + t), "r"(target));
  const u64 narrowed = LONG("cvta.to.shared::cluster.u64 %0, %1;", "l"(generic));
  const u64 widened = LONG("cvta.shared::cluster.u64 %0, %1;", "l"(u64{window}));
  const u32 remapped = WORD("mapa.shared::cluster.u32 %0, %1, 0;", "r"(window));
  ranks[i] = WORD("getctarank.shared::cluster.u32 %0, %1;", "r"(window)) |
             WORD("getctarank.u64 %0, %1;", "l"(generic)) << 8 |
             WORD("getctarank.shared::cluster.u32 %0, %1;", "r"(shared(data))) << 16 |
             WORD("getctarank.u64 %0, %1;", "l"(data)) << 24;
  spaces[i] = TRUTH("isspacep.shared p, %1;", "l"(generic)) |
              TRUTH("isspacep.shared::cluster p, %1;", "l"(generic)) << 1 |
              TRUTH("isspacep.global p, %1;", "l"(generic)) << 2 |
              TRUTH("isspacep.shared::cluster p, %1;", "l"(data)) << 3 |
              TRUTH("isspacep.shared::cluster p, %1;", "l"(ranks)) << 4 | (widened == generic) << 5;
  values[4 * i] = WORD("ld.shared::cluster.u32 %0, [%1];", "l"(narrowed));
  values[4 * i + 1] = WORD("ld.u32 %0, [%1];", "l"(widened));
  values[4 * i + 2] = WORD("ld.shared::cluster.u32 %0, [%1];", "r"(remapped));
  values[4 * i + 3] = WORD("ld.shared::cluster.u32 %0, [%1];", "r"(shared(data + 63 - t)));
  sync_cluster();
}

// For 64 threads. Each has 16 words in the next block to itself; `common` takes reductions from the whole cluster.
KERNEL cluster_memory(const u32* in, u32* returned, u32* changed, u32* reduced) {
  __shared__ alignas(16) u32 data[64 * 16], common[64];
  const u32 t = threadIdx.x, i = 64 * blockIdx.x + t, size = SPECIAL("cluster_nctarank");
  const u32 next = (SPECIAL("cluster_ctarank") + 1) % size, x = in[i] * 5;
  EACH(j, 1024) data[j] = in[1024 * blockIdx.x + j];
  common[t] = t;
  sync_cluster();
  const u32 at = in_block(next, data + 16 * t), any = in_block(x % size, common + x / 16 % 8);
  u32* generic = static_cast<u32*>(__cluster_map_shared_rank(data + 16 * t, next));
  returned += 10 * i;
  returned[0] = WORD("ld.shared::cluster.s8 %0, [%1+3];", "r"(at));
  returned[1] = WORD("{ .reg .b32 a, b, c; ld.shared::cluster.v4.u32 {a, b, c, %0}, [%1];"
                     " mad.lo.u32 %0, a, b, %0; }", "r"(at));
  PTX("st.shared::cluster.v2.u32 [%0], {%1, %2}; st.shared::cluster.u16 [%0+10], %1;", "r"(at), "r"(x), "r"(i));
  returned[2] = WORD("atom.shared::cluster.add.u32 %0, [%1+16], %2;", "r"(at), "r"(x));
  returned[3] = WORD("atom.relaxed.cluster.shared::cluster.max.s32 %0, [%1+20], %2;", "r"(at), "r"(x));
  returned[4] = WORD("atom.shared::cluster.exch.b32 %0, [%1+24], %2;", "r"(at), "r"(x));
  returned[5] = WORD("atom.shared::cluster.cas.b32 %0, [%1+24], %2, 7;", "r"(at), "r"(x + t % 2));
  returned[6] = LONG("atom.shared::cluster.add.u64 %0, [%1+32], %2;", "r"(at), "l"(u64{x} << 9)) >> 16;
  returned[7] = generic[10];
  generic[11] = x;
  returned[8] = atomicXor(generic + 12, x);
  generic[13] = __float_as_uint(t);
  returned[9] = atomicAdd(reinterpret_cast<float*>(generic + 13), 2.5f);
  PTX("red.shared::cluster.add.u32 [%0], %1; red.shared::cluster.max.u32 [%0+32], %1;"
      "red.shared::cluster.xor.b32 [%0+64], %1; red.shared::cluster.inc.u32 [%0+96], 1000;", "r"(any), "r"(x));
  sync_cluster();
  EACH(j, 1024) changed[1024 * blockIdx.x + j] = data[j];
  reduced[i] = common[t];
}

// For 96 threads, of which the last warp exits at once: the barrier does not wait for it.
KERNEL cluster_barrier(const u32* in, u32* out) {
  __shared__ u32 values[2][64];
  const u32 t = threadIdx.x, rank = SPECIAL("cluster_ctarank"), size = SPECIAL("cluster_nctarank");
  if (t >= 64) return;
  u32 mine = in[64 * blockIdx.x + t];
#pragma unroll 1
  for (u32 round = 0; round < 6; ++round) {
    values[round % 2][t] = mine;
    if (round % 3 == 0) PTX("barrier.cluster.arrive.release.aligned;");
    else if (round % 3 == 1) PTX("fence.acq_rel.cluster; barrier.cluster.arrive.relaxed.aligned;");
    else PTX("barrier.cluster.arrive;");
    mine *= 3;
    if (round % 2) PTX("barrier.cluster.wait.acquire.aligned;");
    else PTX("barrier.cluster.wait;");
    mine += WORD("ld.shared::cluster.u32 %0, [%1];",
                 "r"(in_block((rank + round + 1) % size, &values[round % 2][63 - t])));
  }
  out[64 * blockIdx.x + t] = mine;
  sync_cluster();
}

#define ASYNC(opcode, form, operands, offset, ...)                                                           \
  PTX(opcode ".shared::cluster.mbarrier::complete_tx::bytes." form " [%0+" #offset "], " operands ", [%1];", \
      "r"(at), "r"(remote), __VA_ARGS__);
#define STORE(...) ASYNC("st.async.weak", __VA_ARGS__)
#define REDUCE(form, offset, operand) ASYNC("red.async.relaxed.cluster", form, "%2", offset, operand)

// For 32 threads. Each changes 24 words of the next block, and then the blocks answer by remote arrivals.
KERNEL cluster_async(const u32* in, u32* changed, u32* answers) {
  __shared__ alignas(16) u32 data[32 * 24];
  __shared__ u64 full, answered;
  __shared__ u32 answer[32];
  const u32 t = threadIdx.x, rank = SPECIAL("cluster_ctarank"), size = SPECIAL("cluster_nctarank");
  const u32 next = (rank + 1) % size, previous = (rank + size - 1) % size, x = in[32 * blockIdx.x + t] * 5;
  EACH(j, 768) data[j] = in[768 * blockIdx.x + j];
  if (t == 0) init(&full, 1), init(&answered, 32 + 3);
  PTX("fence.mbarrier_init.release.cluster;");
  sync_cluster();
  const u32 at = in_block(next, data + 24 * t), remote = in_block(next, &full);
  if (t == 0) {
    PTX("mbarrier.expect_tx.relaxed.cluster.shared::cluster.b64 [%0], %1;", "r"(remote), "n"(32 * 44 + 8));
    PTX("mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%0], 8;", "r"(remote));
    PTX("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], %1;", "r"(remote), "n"(32 * 44));
  }
  __syncwarp();
  STORE("v4.b32", "{%2, %3, %3, %2}", 0, "r"(x), "r"(t)) STORE("v2.f32", "{%2, %3}", 16, "f"(1.5f * t), "f"(2.0f))
  STORE("b64", "%2", 24, "l"(u64{x} << 20)) STORE("u32", "%2", 32, "r"(x))
  REDUCE("add.u32", 36, "r"(x)) REDUCE("add.u64", 40, "l"(u64{x} << 9)) REDUCE("add.s32", 48, "r"(x))
  REDUCE("min.u32", 52, "r"(x)) REDUCE("min.s32", 56, "r"(x))
  REDUCE("max.u32", 60, "r"(x)) REDUCE("max.s32", 64, "r"(x))
  REDUCE("inc.u32", 68, "r"(x)) REDUCE("dec.u32", 72, "r"(x))
  REDUCE("and.b32", 76, "r"(x)) REDUCE("or.b32", 80, "r"(x)) REDUCE("xor.b32", 84, "r"(x))
  wait_for_cluster(&full, 0);
  EACH(j, 768) changed[768 * blockIdx.x + j] = data[j];
  PTX("st.shared::cluster.u32 [%0], %1;", "r"(in_block(previous, answer + t)), "r"(data[24 * t + 9]));
  arrive_in_block(previous, &answered);
  if (t == 0) PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0], 3;", "r"(in_block(next, &answered)));
  wait_for_cluster(&answered, 0);
  answers[32 * blockIdx.x + t] = answer[31 - t];
  sync_cluster();
}
