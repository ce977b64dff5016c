// mbarriers, elect, stmatrix and setmaxnreg, inside one block.
#include "hopper.cuh"

// For one thread. After each step, `phases` gets the tests of both parities and of the last token, a bit each.
KERNEL mbarrier_steps(u32* phases, u32* pending) {
  __shared__ u64 barrier;
  const u32 b = shared(&barrier);
  u64 token;
#define LOOK                                                                           \
  *phases++ = TRUTH("mbarrier.test_wait.parity.shared.b64 p, [%1], 0;", "r"(b)) |      \
              TRUTH("mbarrier.test_wait.parity.shared.b64 p, [%1], 1;", "r"(b)) << 1 | \
              TRUTH("mbarrier.test_wait.shared.b64 p, [%1], %2;", "r"(b), "l"(token)) << 2;
#define ARRIVE(form, count) token = LONG("mbarrier." form ".shared.b64 %0, [%1]" count ";", "r"(b)); LOOK
#define PEEK(form, count) \
  ARRIVE(form ".noComplete", count) *pending++ = WORD("mbarrier.pending_count.b64 %0, %1;", "l"(token));
#define BYTES(form, count) PTX("mbarrier." form ".relaxed.cta.shared.b64 [%0], " count ";", "r"(b)); LOOK
  init(&barrier, 9);
  PEEK("arrive", ", 2") ARRIVE("arrive", "") ARRIVE("arrive", ", 3") PEEK("arrive", ", 1") ARRIVE("arrive", ", 2")
  // Bytes hold a phase open, whether they are expected first or complete first.
  BYTES("expect_tx", "100") ARRIVE("arrive", ", 9") BYTES("complete_tx", "60") BYTES("complete_tx", "40")
  BYTES("complete_tx", "16") ARRIVE("arrive", ", 8") ARRIVE("arrive.expect_tx", ", 48") BYTES("complete_tx", "32")
  ARRIVE("arrive_drop", "") PEEK("arrive_drop", ", 2") ARRIVE("arrive_drop", ", 2")
  ARRIVE("arrive_drop.expect_tx", ", 8") ARRIVE("arrive", ", 3") BYTES("complete_tx", "8")
  PEEK("arrive", ", 1") ARRIVE("arrive.release.cta", ", 2")
  PTX("mbarrier.inval.shared.b64 [%0];", "r"(b));
  PTX("mbarrier.init.b64 [%0], 1048575;", "l"(&barrier));
  PEEK("arrive", ", 1048574")
  token = LONG("mbarrier.arrive.b64 %0, [%1];", "l"(&barrier));
  *phases = TRUTH("mbarrier.try_wait.b64 p, [%1], %2;", "l"(&barrier), "l"(token));
}

// For 128 threads, which trade values in rounds. Each warp waits in its own way, and the last one leaves early.
KERNEL mbarrier_rounds(const u32* in, u32* out) {
  __shared__ u32 values[2][128];
  __shared__ u64 barrier;
  const u32 t = threadIdx.x, warp = t / 32, b = shared(&barrier);
  if (t == 0) init(&barrier, 128);
  __syncthreads();
  u32 mine = in[t];
#pragma unroll 1
  for (u32 round = 0; round < 7; ++round) {
    values[round % 2][t] = mine;
    if (warp == 3 && round == 3) {
      PTX("mbarrier.arrive_drop.shared.b64 _, [%0];", "r"(b));
      break;
    }
    const u64 token = arrive(&barrier);
    if (warp == 0) while (!TRUTH("mbarrier.test_wait.shared.b64 p, [%1], %2;", "r"(b), "l"(token))) {}
    if (warp == 1) while (!TRUTH("mbarrier.try_wait.shared.b64 p, [%1], %2, 1000;", "r"(b), "l"(token))) {}
    if (warp == 2) while (!TRUTH("mbarrier.test_wait.parity.shared.b64 p, [%1], %2;", "r"(b), "r"(round % 2))) {}
    if (warp == 3) wait(&barrier, round % 2);
    mine = 3 * mine + values[round % 2][(t + 37 + round) % 128];
  }
  out[t] = mine;
}

// For 128 threads. Without .noinc the copies' arrival is extra; with it, it is one of those expected.
KERNEL mbarrier_copies(const uint4* in, u32* extra, u32* counted) {
  __shared__ uint4 data[2][128];
  __shared__ u64 barriers[2];
  const u32 t = threadIdx.x;
  if (t < 2) init(&barriers[t], 128);
  __syncthreads();
  PTX("cp.async.cg.shared.global [%0], [%1], 16;", "r"(shared(&data[0][t])), "l"(in + t));
  PTX("cp.async.mbarrier.arrive.shared.b64 [%0];", "r"(shared(&barriers[0])));
  arrive(&barriers[0]);
  PTX("cp.async.ca.shared.global [%0], [%1], 16;", "r"(shared(&data[1][t])), "l"(in + 128 + t));
  PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", "r"(shared(&barriers[1])));
  wait(&barriers[0], 0);
  extra[t] = data[0][127 - t].y;
  wait(&barriers[1], 0);
  counted[t] = data[1][t ^ 77].w;
}

__device__ inline u32 elect(u32 members) {
  return WORD("{ .reg .pred p; elect.sync %0|p, %1; @p add.u32 %0, %0, 256; }", "r"(members));
}

KERNEL elect_lanes(u32* whole, u32* some, u32* halves, u32* without_lane) {
  const u32 t = threadIdx.x, lane = t % 32, members = 0x0F0F0F00u << t / 32;
  whole[t] = elect(~0u);
  if (members >> lane & 1) some[t] = elect(members);
  if (lane < 11) halves[t] = elect(0x7FF);
  else halves[t] = 1000 + elect(~0x7FFu);
  without_lane[t] = TRUTH("elect.sync _|p, 0xffffffff;");
}

// For one warp. Rows are 48 bytes apart, in a shuffled order.
KERNEL store_matrices(const uint4* in, u32* x1, u32* x2, u32* x4, u32* x1_trans, u32* x2_trans, u32* x4_trans) {
  __shared__ alignas(16) u32 data[384];
  const uint4 v = in[threadIdx.x];
  u32* row = data + threadIdx.x * 5 % 32 * 12;
#define SHOW(out, form, registers, address)                                    \
  EACH(i, 384) data[i] = i;                                                    \
  __syncwarp();                                                                \
  PTX("stmatrix.sync.aligned.m8n8." form ".b16 [%0], " registers ";", address, \
      "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));                                 \
  __syncwarp();                                                                \
  EACH(i, 384) out[i] = data[i];
  SHOW(x1, "x1.shared", "{%1}", "r"(shared(row)))
  SHOW(x2, "x2.shared::cta", "{%1, %2}", "r"(shared(row)))
  SHOW(x4, "x4.shared", "{%1, %2, %3, %4}", "r"(shared(row)))
  SHOW(x1_trans, "x1.trans.shared", "{%1}", "r"(shared(row)))
  SHOW(x2_trans, "x2.trans", "{%1, %2}", "l"(row))
  SHOW(x4_trans, "x4.trans.shared", "{%1, %2, %3, %4}", "r"(shared(row)))
}

// Of 512 threads with 128 registers each, three warpgroups give some up, and the fourth keeps 144 values live.
KERNEL __launch_bounds__(512, 1) trade_registers(const uint4* in, u32* out) {
  u32 sum = threadIdx.x;
  if (threadIdx.x < 384) {
    PTX("setmaxnreg.dec.sync.aligned.u32 24;");
    sum += in[threadIdx.x].x;
  } else {
    PTX("setmaxnreg.inc.sync.aligned.u32 200;");
    uint4 v[36];
#pragma unroll
    for (int i = 0; i < 36; ++i) v[i] = in[threadIdx.x + i];
#pragma unroll 1
    for (u32 turn = 0; turn < blockDim.x / 256; ++turn)
#pragma unroll
      for (const uint4& four : v) sum = (sum * four.x + four.y) * four.z + four.w;
  }
  out[blockIdx.x * 512 + threadIdx.x] = sum;
}
