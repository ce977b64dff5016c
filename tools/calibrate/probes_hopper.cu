// Times Hopper's asynchronous units with the SM's own clock. measure_hopper.py builds and runs it.
// Each probe prints a line of JSON. A figure is the median of five runs, in cycles unless its name says otherwise.
#include <cuda.h>
#include <cudaTypedefs.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

using u32 = unsigned;
using u64 = unsigned long long;

#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
// The instruction's result is %0.
#define WORD(text, ...) ({ u32 result; asm volatile(text : "=r"(result) : __VA_ARGS__ : "memory"); result; })
#define TRUTH(text, ...) WORD("{ .reg .pred p; " text " selp.u32 %0, 1, 0, p; }", __VA_ARGS__)
#define LOOP(i, count) _Pragma("unroll 1") for (u32 i = 0; i < (count); ++i)
#define UNROLLED(i, count) _Pragma("unroll") for (u32 i = 0; i < (count); ++i)
#define COMPLETES ".mbarrier::complete_tx::bytes"

constexpr u32 kKib = 1024, kSharedBytes = 200 * kKib, kFigures = 32, kRuns = 5, kMostPolls = 100'000;
constexpr size_t kBufferBytes = size_t{1} << 30;

extern __shared__ __align__(1024) u32 memory[];
__device__ u32 figures[kFigures];  // each keeps the largest value noted
__device__ u32 sink;

__device__ u32 now() { return WORD("mov.u32 %0, %%clock;"); }
__device__ void note(u32 index, u32 value) { atomicMax(&figures[index], value); }
__device__ void keep(u32 value) { if (value == 0x12345679) sink = value; }
__device__ u32 shared(const void* p) { return __cvta_generic_to_shared(p); }
__device__ u32 in_block(u32 rank, u32 at) { return WORD("mapa.shared::cluster.u32 %0, %1, %2;", "r"(at), "r"(rank)); }
__device__ void init(u32 b, u32 count) { PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(b), "r"(count)); }
__device__ void arrive(u32 b) { PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(b)); }
__device__ void expect(u32 b, u32 n) { PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(b), "r"(n)); }
__device__ u32 try_wait(u32 b, u32 parity) {
  return TRUTH("mbarrier.try_wait.parity.shared.b64 p, [%1], %2;", "r"(b), "r"(parity));
}
__device__ u32 test_wait(u32 b, u32 parity) {
  return TRUTH("mbarrier.test_wait.parity.shared.b64 p, [%1], %2;", "r"(b), "r"(parity));
}
template <bool Spins = false>
__device__ void wait(u32 b, u32 parity) {
  if (Spins ? test_wait(b, parity) : try_wait(b, parity)) return;
  LOOP(poll, kMostPolls) if (Spins ? test_wait(b, parity) : try_wait(b, parity)) return;
  __trap();
}
__device__ void sync_cluster() { PTX("barrier.cluster.arrive; barrier.cluster.wait;"); }
__device__ bool elected() { return TRUTH("elect.sync _|p, 0xffffffff;"); }
__device__ void bulk_load(u32 to, const char* from, u32 bytes, u32 b) {
  PTX("cp.async.bulk.shared::cluster.global" COMPLETES " [%0], [%1], %2, [%3];",
      "r"(to), "l"(from), "r"(bytes), "r"(b));
}

// Clears shared memory, and returns the address of 1,024 mbarriers at its end that each expect one arrival.
__device__ u32 prepare() {
  const u32 barriers = shared(memory) + kSharedBytes - 8 * kKib;
  for (u32 i = threadIdx.x; i < kSharedBytes / 4; i += blockDim.x) memory[i] = 0;
  __syncthreads();
  if (threadIdx.x == 0) LOOP(i, 1024) init(barriers + 8 * i, 1);
  PTX("fence.proxy.async;");
  sync_cluster();
  return barriers;
}

// ---- Host side

void check(int status) {
  if (status) fprintf(stderr, "CUDA error %d\n", status), exit(1);
}

char* buffer;
u32 sms;

struct Shape {
  u32 grid = 1, block = 32, cluster = 0, shared_bytes = kSharedBytes;
  bool flushes = false;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Shape shape, Arguments... arguments) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes));
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {shape.cluster, 1, 1}}};
  const cudaLaunchConfig_t config{shape.grid, shape.block, shape.shared_bytes, nullptr, &cluster, shape.cluster != 0};
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
  check(cudaDeviceSynchronize());
}

// Reading leaves L2 full of clean lines, which cost nothing to evict.
__global__ void flush_l2(const uint4* far) { keep(__ldcg(far + blockIdx.x * blockDim.x + threadIdx.x).x); }

template <class Kernel, class... Arguments>
std::vector<double> measure(Kernel kernel, Shape shape, Arguments... arguments) {
  constexpr size_t kFlushedBytes = 256 << 20;
  u32 runs[kRuns][kFigures] = {};
  for (auto& run : runs) {
    if (shape.flushes)
      launch(flush_l2, {kFlushedBytes / 4096, 256, 0, 0}, (const uint4*)(buffer + kBufferBytes - kFlushedBytes));
    check(cudaMemcpyToSymbol(figures, run, sizeof run));
    launch(kernel, shape, arguments...);
    check(cudaMemcpyFromSymbol(run, figures, sizeof run));
  }
  std::vector<double> medians;
  for (u32 i = 0; i < kFigures; ++i) {
    std::vector<u32> values;
    for (const auto& run : runs) values.push_back(run[i]);
    std::ranges::sort(values);
    medians.push_back(values[kRuns / 2]);
  }
  return medians;
}

template <class... Values>
std::string text(const char* format, Values... values) {
  char line[200];
  snprintf(line, sizeof line, format, values...);
  return line;
}

using Figures = std::vector<std::pair<std::string, double>>;
void report(const std::string& name, const Figures& values) {
  printf("{\"name\": \"%s\"", name.c_str());
  for (const auto& [key, value] : values) printf(", \"%s\": %.*f", key.c_str(), value == long(value) ? 0 : 1, value);
  puts("}");
  fflush(stdout);
}

// ---- wgmma

// The accumulators are PTX registers, since C++ operands would need a list for each N.
#define D4 "d0, d1, d2, d3"
#define D8 D4 ", d4, d5, d6, d7"
#define D16 D8 ", d8, d9, d10, d11, d12, d13, d14, d15"
#define TEN(t) ", d" #t "0, d" #t "1, d" #t "2, d" #t "3, d" #t "4, d" #t "5, d" #t "6, d" #t "7, d" #t "8, d" #t "9"
#define D20 D8 ", d8, d9" TEN(1)
#define D32 D20 TEN(2) ", d30, d31"
#define D48 D20 TEN(2) TEN(3) ", d40, d41, d42, d43, d44, d45, d46, d47"
#define D60 D20 TEN(2) TEN(3) TEN(4) TEN(5)
#define D64 D60 ", d60, d61, d62, d63"
#define D96 D60 TEN(6) TEN(7) TEN(8) ", d90, d91, d92, d93, d94, d95"
#define D128 D60 TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) ", d120, d121, d122, d123, d124, d125, d126, d127"
#define FORM(Name, shape, accumulators, a, rest)                                                                     \
  struct Name {                                                                                                      \
    static __device__ void issue(u64 da, u64 db, u32 r) {                                                            \
      PTX("wgmma.mma_async" shape " {" accumulators "}, " a ", %1, " rest ";", "l"(da), "l"(db), "r"(r), "r"(r + 1), \
          "r"(r + 2), "r"(r + 3), "r"(r | 0x44444444));                                                              \
    }                                                                                                                \
  };
#define BOTH(Name, shape, accumulators, rest, transposes, transposes_b) \
  FORM(Name##_shared, shape, accumulators, "%0", rest transposes)       \
  FORM(Name##_registers, shape, accumulators, "{%2, %3, %4, %5}", rest transposes_b)
#define DENSE ".sync.aligned.m64n"
#define SPARSE ".sp.sync.aligned.m64n"
#define HALVES(Name, shape, accumulators) BOTH(Name, DENSE shape, accumulators, "1, 1, 1", ", 0, 0", ", 0")
#define F16(n, accumulators) HALVES(f16_n##n, #n "k16.f32.f16.f16", accumulators)
#define OTHER_TYPES(n, all, half)                                                            \
  HALVES(f16_into_f16_n##n, #n "k16.f16.f16.f16", half)                                      \
  HALVES(bf16_n##n, #n "k16.f32.bf16.bf16", all)                                             \
  BOTH(transposed_n##n, DENSE #n "k16.f32.f16.f16", all, "1, 1, 1", ", 1, 1", ", 1")         \
  BOTH(tf32_n##n, DENSE #n "k8.f32.tf32.tf32", all, "1, 1, 1", "", "")                       \
  BOTH(e4m3_n##n, DENSE #n "k32.f32.e4m3.e4m3", all, "1, 1, 1", "", "")                      \
  BOTH(s8_n##n, DENSE #n "k32.s32.s8.s8", all, "1", "", "")                                  \
  BOTH(b1_n##n, DENSE #n "k256.s32.b1.b1.and.popc", all, "1", "", "")                        \
  BOTH(sparse_f16_n##n, SPARSE #n "k32.f32.f16.f16", all, "%6, 0, 1, 1, 1", ", 0, 0", ", 0") \
  BOTH(sparse_e4m3_n##n, SPARSE #n "k64.f32.e4m3.e4m3", all, "%6, 0, 1, 1, 1", "", "")
F16(8, D4) F16(16, D8) F16(32, D16) F16(64, D32) F16(96, D48) F16(128, D64) F16(192, D96) F16(256, D128)
OTHER_TYPES(32, D16, D8) OTHER_TYPES(128, D64, D32) OTHER_TYPES(256, D128, D64)

// Every accumulator starts from a load, so that ptxas defines none of them inside a pipeline.
__device__ void start_accumulators() {
#define LOAD(i) "ld.volatile.shared.b32 d" #i ", [%0];"
#define LOAD_TEN(t) \
  LOAD(t##0) LOAD(t##1) LOAD(t##2) LOAD(t##3) LOAD(t##4) LOAD(t##5) LOAD(t##6) LOAD(t##7) LOAD(t##8) LOAD(t##9)
  PTX(".reg .b32 d<130>;" LOAD_TEN() LOAD_TEN(1) LOAD_TEN(2) LOAD_TEN(3) LOAD_TEN(4) LOAD_TEN(5) LOAD_TEN(6) LOAD_TEN(7)
      LOAD_TEN(8) LOAD_TEN(9) LOAD_TEN(10) LOAD_TEN(11) LOAD_TEN(12), "r"(shared(memory)));
}

enum Beside : u32 { kNothing, kSharedLoads, kBulkLoads, kMultiplyAdds };
constexpr u32 kBatch = 16, kBatches = 64;

// Works until `*stop` is set, and notes how long it took over how many bytes or warp instructions.
__device__ void work_beside(Beside kind, volatile u32* stop, u32 barriers, const char* from) {
  constexpr u32 kMostTurns = 100'000, kCopyBytes = 16 * kKib, kAhead = 4;
  const u32 start = now(), base = shared(memory) + 96 * kKib;
  u32 turns = 0;
  if (kind == kSharedLoads) {
    for (; turns < kMostTurns && !*stop; ++turns)
      UNROLLED(i, 32) PTX("{ .reg .b32 a, b, c, d; ld.volatile.shared.v4.b32 {a, b, c, d}, [%0]; }",
                          "r"(base + threadIdx.x % 32 * 16 + 512 * i));
    if (threadIdx.x % 32 == 0) atomicAdd(&figures[2], turns * 32 * 512);
  } else if (kind == kMultiplyAdds) {
    float v[8];
    UNROLLED(i, 8) v[i] = start + i;
    for (; turns < kMostTurns && !*stop; ++turns) UNROLLED(i, 512) v[i % 8] = v[i % 8] * v[i % 8] + 1;
    UNROLLED(i, 8) keep(__float_as_uint(v[i]));
    if (threadIdx.x % 32 == 0) atomicAdd(&figures[2], turns * 512);
  } else if (threadIdx.x == blockDim.x - 32) {
    for (; turns < kMostTurns && !*stop; ++turns) {
      const u32 slot = turns % kAhead;
      wait(barriers + 8 * slot, ~(turns / kAhead) & 1);
      expect(barriers + 8 * slot, kCopyBytes);
      bulk_load(base + slot * kCopyBytes, from + slot * kCopyBytes, kCopyBytes, barriers + 8 * slot);
    }
    LOOP(i, kAhead) wait(barriers + 8 * ((turns + i) % kAhead), ~((turns + i) / kAhead) & 1);
    atomicAdd(&figures[2], turns * kCopyBytes);
  }
  note(1, now() - start);
}

template <class Form, bool Accompanied = false>
__global__ void __launch_bounds__(384) wgmma_rate(u64 layout, u32 groups, Beside beside, const char* from) {
  const u32 barriers = prepare();
  volatile u32* stop = memory + 90 * kKib / 4;
  if (Accompanied && __shfl_sync(~0u, threadIdx.x / 128, 0) >= groups) return work_beside(beside, stop, barriers, from);
  const u64 a = layout + (shared(memory) >> 4), b = a + 1024;
  const u32 r = *stop;
  start_accumulators();
  const u32 start = now();
  LOOP(batch, kBatches) {
    PTX("wgmma.fence.sync.aligned;");
    UNROLLED(i, kBatch) Form::issue(a, b, r);
    PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;");
  }
  PTX("wgmma.wait_group.sync.aligned 0;");
  note(0, now() - start);
  keep(WORD("mov.b32 %0, d0;"));
  *stop = 1;
}

// Notes when the wait returned, and when each instruction had been issued if `Stamps`.
template <class Form, u32 Count, bool Stamps = false>
__global__ void wgmma_latency(u64 layout, u32 turns) {
  prepare();
  const u64 a = layout + (shared(memory) >> 4), b = a + 1024;
  const u32 r = memory[0];
  u32 start, end, issued[Count];
  start_accumulators();
  LOOP(turn, turns) {
    __syncthreads();
    start = now();
    PTX("wgmma.fence.sync.aligned;");
    UNROLLED(i, Count) {
      Form::issue(a, b, r);
      if (Stamps) issued[i] = now();
    }
    PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
    end = now();
  }
  note(0, end - start);
  if (Stamps) UNROLLED(i, Count) note(1 + i, issued[i] - start);
  keep(WORD("mov.b32 %0, d0;"));
}

constexpr u64 layout(u64 swizzle_code, u64 leading, u64 stride) {
  return leading >> 4 << 16 | stride >> 4 << 32 | swizzle_code << 62;
}
constexpr u64 kSwizzled = layout(1, 2048, 1024);

template <class Form>
double cycles_each(u64 operands, u32 groups) {
  const auto got = measure(wgmma_rate<Form>, {1, 128 * groups}, operands, groups, kNothing, buffer);
  return got[0] / (kBatch * kBatches * groups);
}

template <class Form>
void time_form(const char* name) {
  report(text("wgmma_%s", name), {{"each_of_1_group", cycles_each<Form>(kSwizzled, 1)},
                                  {"each_of_2_groups", cycles_each<Form>(kSwizzled, 2)},
                                  {"each_of_3_groups", cycles_each<Form>(kSwizzled, 3)},
                                  {"latency_of_1", measure(wgmma_latency<Form, 1>, {1, 128}, kSwizzled, 3u)[0]},
                                  {"latency_of_4", measure(wgmma_latency<Form, 4>, {1, 128}, kSwizzled, 3u)[0]}});
}

template <class Form>
void study_form(const char* name) {
  const auto stamps = measure(wgmma_latency<Form, 24, true>, {1, 128}, kSwizzled, 3u);
  Figures issued{{"done", stamps[0]}};
  for (u32 i = 1; i <= 24; ++i) issued.push_back({std::to_string(i), stamps[i]});
  report(text("wgmma_issue_%s", name), issued);
  report(text("wgmma_layout_%s", name), {{"swizzle_64", cycles_each<Form>(layout(2, 1024, 512), 2)},
                                         {"swizzle_32", cycles_each<Form>(layout(3, 512, 256), 2)},
                                         {"none", cycles_each<Form>(layout(0, 128, 256), 2)},
                                         {"none_unaligned", cycles_each<Form>(layout(0, 144, 304), 2)}});
  for (const auto& [beside, what] : {std::pair{kSharedLoads, "shared_loads"}, {kBulkLoads, "bulk_loads"},
                                     {kMultiplyAdds, "multiply_adds"}})
    for (u32 groups : {1, 2}) {
      const auto got = measure(wgmma_rate<Form, true>, {1, 128 * groups + 128}, kSwizzled, groups, beside, buffer);
      report(text("wgmma_%s_x%u_beside_%s", name, groups, what),
             {{"each", got[0] / (kBatch * kBatches * groups)},
              {beside == kMultiplyAdds ? "instructions_per_100" : "bytes_per_100", 100 * got[2] / got[1]}});
    }
}

__global__ void beside_alone(Beside beside, const char* from) {
  const u32 barriers = prepare();
  volatile u32* stop = memory + 90 * kKib / 4;
  if (threadIdx.x >= 32) return work_beside(beside, stop, barriers, from);
  LOOP(i, 100) __nanosleep(500);
  *stop = 1;
}

void wgmma_probes() {
#define RUN(probe, Name) probe<Name##_shared>(#Name "_shared"), probe<Name##_registers>(#Name "_registers");
#define TIME(Name) RUN(time_form, Name)
#define TIME_TYPES(n)                                                                                         \
  TIME(f16_into_f16_n##n) TIME(bf16_n##n) TIME(transposed_n##n) TIME(tf32_n##n) TIME(e4m3_n##n) TIME(s8_n##n) \
  TIME(b1_n##n) TIME(sparse_f16_n##n) TIME(sparse_e4m3_n##n)
  TIME(f16_n8) TIME(f16_n16) TIME(f16_n32) TIME(f16_n64) TIME(f16_n96) TIME(f16_n128) TIME(f16_n192) TIME(f16_n256)
  TIME_TYPES(32) TIME_TYPES(128) TIME_TYPES(256)
  RUN(study_form, f16_n64) RUN(study_form, f16_n128) RUN(study_form, f16_n256) RUN(study_form, transposed_n128)
  Figures alone;
  for (const auto& [beside, what] : {std::pair{kSharedLoads, "shared_bytes_per_100"},
                                     {kBulkLoads, "bulk_bytes_per_100"},
                                     {kMultiplyAdds, "instructions_per_100"}}) {
    const auto got = measure(beside_alone, {1, 160}, beside, buffer);
    alone.push_back({what, 100 * got[2] / got[1]});
  }
  report("beside_no_wgmma", alone);
}

// ---- Bulk and tensor copies

// A tensor's rows are a pitch long. A copy without a map takes as many bytes as the box has, but in one run.
constexpr u32 kPitch = 512;
enum Copy : u32 { kLoad, kStore, kReduce, kMulticast, kToNextBlock };
struct Box {
  u32 row_bytes, rows;
  __host__ __device__ u32 bytes() const { return row_bytes * rows; }
};

CUtensorMap tensor_map(Box box, CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
  void* encode;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault));
  const cuuint64_t shape[] = {kPitch / 4, kBufferBytes / kPitch}, pitch = kPitch;
  const u32 sizes[] = {box.row_bytes / 4, box.rows}, steps[] = {1, 1};
  CUtensorMap map;
  check(reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, buffer, shape, &pitch, sizes, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

template <Copy Kind, bool Mapped>
__device__ void copy(const CUtensorMap* map, char* data, u32 x, u32 y, u32 at, u32 bytes, u32 b, u32 blocks = 1) {
  data += size_t{y} * kPitch + x;
  const unsigned short mask = (1 << blocks) - 1;
#define BOXED "l"(map), "r"(x / 4), "r"(y), "r"(at), "r"(b), "h"(mask)
#define PLAIN "l"(data), "r"(bytes), "r"(at)
  if (Kind == kLoad && Mapped)
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETES " [%3], [%0, {%1, %2}], [%4];", BOXED);
  if (Kind == kMulticast)
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETES ".multicast::cluster "
        "[%3], [%0, {%1, %2}], [%4], %5;", BOXED);
  if (Kind == kStore && Mapped)
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", BOXED);
  if (Kind == kReduce && Mapped)
    PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%1, %2}], [%3];", BOXED);
  if (Kind == kLoad && !Mapped) bulk_load(at, data, bytes, b);
  if (Kind == kStore && !Mapped) PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%2], %1;", PLAIN);
  if (Kind == kReduce && !Mapped)
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%2], %1;", PLAIN);
  if (Kind == kToNextBlock) {
    const u32 next = (blockIdx.x + 1) % blocks;
    PTX("cp.async.bulk.shared::cluster.shared::cta" COMPLETES " [%0], [%1], %2, [%3];",
        "r"(in_block(next, at + 64 * kKib)), "r"(at), "r"(bytes), "r"(in_block(next, b)));
  }
}

// Notes the time of the very first copy, and the sums over 64 places of a first, a second and a third visit.
// A store's third visit waits only until shared memory has been read.
constexpr u32 kPlaces = 64;
template <Copy Kind, bool Mapped>
__global__ void copy_latency(const __grid_constant__ CUtensorMap map, char* data, u32 bytes) {
  const u32 barriers = prepare();
  if (!elected()) return;
  LOOP(visit, 3) {
    u32 total = 0;
    LOOP(i, kPlaces + 1) {
      const u32 b = barriers + 8 * (visit * 128 + i);
      if (Kind == kLoad) expect(b, bytes);
      __nanosleep(1000);
      const u32 start = now();
      copy<Kind, Mapped>(&map, data, i % 2 * 256, i * 257, shared(memory), bytes, b);
      if (Kind == kLoad) wait(b, 0);
      else if (visit == 2) PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
      else PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
      const u32 took = now() - start;
      if (i > 0) total += took;
      else if (visit == 0) note(3, took);
    }
    note(visit, total);
  }
}

// The same places by ld.global, to compare with.
__global__ void load_latency(const char* data) {
  LOOP(visit, 2) {
    u32 total = 0;
    LOOP(i, kPlaces + 1) {
      const u32 start = now();
      if (WORD("ld.global.cg.u32 %0, [%1];", "l"(data + i * 257 * kPitch + i % 2 * 256)) == 1) __trap();
      if (i > 0) total += now() - start;
    }
    note(visit, total);
  }
}

// Each warp issues 128 copies. Notes when copy 1, 2, 4 and so on had been issued, and when all were done.
template <bool Mapped>
__global__ void copy_issue(const __grid_constant__ CUtensorMap map, char* data, u32 bytes, u32 turns) {
  const u32 barriers = prepare(), warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  if (!elected()) return;
  u32 start, end, issued[8];
  LOOP(turn, turns) {
    const u32 b = barriers + 8 * (32 * turn + warp);
    expect(b, 128 * bytes);
    start = now();
    UNROLLED(i, 128) {
      copy<kLoad, Mapped>(&map, data, 0, i, shared(memory) + 1024 * i, bytes, b);
      if (__popc(i + 1) == 1) issued[__popc(i)] = now();
    }
    wait(b, 0);
    end = now();
  }
  note(8, end - start);
  UNROLLED(i, 8) note(i, issued[i] - start);
}

struct Stream {
  Box box;
  u32 footprint;    // bytes that a block goes round; a power of two
  u32 spacing;      // bytes between footprints
  u32 ahead = 16;   // warps, each with one load or two stores in flight
  u32 shift = 0;    // bytes added to the inner coordinate
  u32 blocks = 1;   // in a cluster
  u32 sharers = 1;  // consecutive blocks with one footprint
  u32 stagger = 0;  // boxes by which each block leads the one before
};
constexpr u32 kCopies = 512;

// Warps take turns, since one alone could not issue small copies fast enough.
// No mbarrier is used twice, so no block need wait for another to empty a buffer.
template <Copy Kind, bool Mapped>
__global__ void copy_rate(const __grid_constant__ CUtensorMap map, char* data, Stream s) {
  const u32 barriers = prepare(), bytes = s.box.bytes(), senders = Kind == kMulticast ? s.blocks : 1;
  constexpr bool kCompletes = Kind != kStore && Kind != kReduce;
  const u32 warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  if (elected()) {
    const u32 first = blockIdx.x / (senders * s.sharers) * (s.spacing / kPitch), rank = blockIdx.x % senders;
    const u32 rows = s.footprint / kPitch, across = __popc(kPitch / s.box.row_bytes - 1), start = now();
#pragma unroll 1
    for (u32 i = warp; i < kCopies; i += blockDim.x / 32) {
      const u32 n = i * senders + rank + blockIdx.x * s.stagger;
      const u32 at = shared(memory) + (n * bytes & (64 * kKib - 1)), b = barriers + 8 * i;
      const u32 x = Mapped ? n * s.box.row_bytes % kPitch : n * bytes % kPitch;
      const u32 y = Mapped ? (n >> across) * s.box.rows : n * bytes / kPitch;
      if (kCompletes && i >= s.ahead) wait(b - 8 * s.ahead, 0);
      if (kCompletes) expect(b, bytes * senders);
      copy<Kind, Mapped>(&map, data, x + s.shift, first + (y & (rows - 1)), at, bytes, b, s.blocks);
      if (!kCompletes) PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 1;");
    }
    if (kCompletes) wait(barriers + 8 * (kCopies - s.ahead + warp), 0);
    else PTX("cp.async.bulk.wait_group 0;");
    note(0, now() - start);
  }
  __syncwarp();
  sync_cluster();
}

// What an SM sends or receives in a cycle.
template <Copy Kind, bool Mapped>
double bytes_per_cycle(u32 grid, Stream s, CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
  const Shape shape{.grid = grid, .block = 32 * s.ahead, .cluster = s.blocks > 1 ? s.blocks : 0,
                    .flushes = s.spacing > 1024 * kKib};
  return double(kCopies) * s.box.bytes() * (Kind == kMulticast ? s.blocks : 1) /
         measure(copy_rate<Kind, Mapped>, shape, tensor_map(s.box, swizzle), buffer, s)[0];
}

constexpr u32 kInL2 = 128 * kKib, kInDram = 4096 * kKib;

template <Copy Kind, bool Mapped>
void time_copies(const char* name) {
  for (Box box : {Box{16, 1}, {128, 8}, {128, 32}, {128, 128}, {128, 256}}) {
    const auto got = measure(copy_latency<Kind, Mapped>, {.flushes = true}, tensor_map(box), buffer, box.bytes());
    report(text("%s_latency_%u", name, box.bytes()), {{"first", got[3]}, {"dram", got[0] / kPlaces},
           {"l2", got[1] / kPlaces}, {Kind == kLoad ? "l2_again" : "until_read", got[2] / kPlaces}});
  }
  for (Box box : {Box{128, 8}, {128, 16}, {128, 64}, {16, 256}, {32, 256}, {64, 128}, {256, 32}, {512, 16}})
    if (Mapped || box.row_bytes == 128)
      report(text("%s_bytes_per_cycle_%ux%u", name, box.rows, box.row_bytes),
             {{"one_sm_l2", bytes_per_cycle<Kind, Mapped>(1, {box, kInL2, kInL2})},
              {"one_sm_dram", bytes_per_cycle<Kind, Mapped>(1, {box, kInDram, kInDram})},
              {"all_sms_l2", bytes_per_cycle<Kind, Mapped>(sms, {box, kInL2, kInL2})},
              {"all_sms_same_data", bytes_per_cycle<Kind, Mapped>(sms, {box, 8 * kInL2, 0})},
              {"all_sms_dram", bytes_per_cycle<Kind, Mapped>(sms, {box, kInDram, kInDram})}});
}

// One block brings rounds of 64 KiB by cp.async, and waits only at the end.
constexpr u32 kRoundBytes = 64 * kKib, kRounds = 16;
template <bool PassesL1>
__global__ void thread_copies(const char* from) {
  const u32 start = now();
  LOOP(i, kRounds * kRoundBytes / (16 * blockDim.x)) {
    const u32 at = 16 * (i * blockDim.x + threadIdx.x), to = shared(memory) + at % kRoundBytes;
    if (PassesL1) PTX("cp.async.cg.shared.global [%0], [%1], 16;", "r"(to), "l"(from + at));
    else PTX("cp.async.ca.shared.global [%0], [%1], 16;", "r"(to), "l"(from + at));
  }
  PTX("cp.async.wait_all;");
  note(0, now() - start);
}

void copy_probes() {
  for (bool flushes : {true, false})
    for (u32 bytes : {kRoundBytes, kSharedBytes}) {
      const Shape shape{.block = 512, .shared_bytes = bytes, .flushes = flushes};
      report(text("cp_async_bytes_per_cycle_%s_beside_%u_kib", flushes ? "dram" : "l2", bytes / kKib),
             {{"cg", kRounds * kRoundBytes / measure(thread_copies<true>, shape, buffer)[0]},
              {"ca", kRounds * kRoundBytes / measure(thread_copies<false>, shape, buffer)[0]}});
    }
  const auto plain = measure(load_latency, {.block = 1, .flushes = true}, buffer);
  report("ld_global_latency", {{"dram", plain[0] / kPlaces}, {"l2", plain[1] / kPlaces}});
  time_copies<kLoad, false>("bulk_load"), time_copies<kLoad, true>("tensor_load");
  time_copies<kStore, false>("bulk_store"), time_copies<kStore, true>("tensor_store");
  time_copies<kReduce, false>("bulk_reduce"), time_copies<kReduce, true>("tensor_reduce");
  for (bool mapped : {false, true})
    for (Box box : {Box{16, 1}, {128, 32}})
      for (u32 warps : {1, 4}) {
        const auto got = measure(mapped ? copy_issue<true> : copy_issue<false>, {1, 32 * warps}, tensor_map(box),
                                 buffer, box.bytes(), 3u);
        Figures issued{{"done", got[8]}};
        for (u32 i = 0; i < 8; ++i) issued.push_back({std::to_string(1 << i), got[i]});
        report(text("%s_issue_%u_from_%u_warps", mapped ? "tensor" : "bulk", box.bytes(), warps), issued);
      }
  const Box usual{128, 64};
  const auto load = [](u32 grid, Stream s) { return bytes_per_cycle<kLoad, true>(grid, s); };
  for (u32 ahead : {1, 2, 4, 8})
    report(text("tensor_load_bytes_per_cycle_%u_in_flight", ahead),
           {{"one_sm_l2", load(1, {usual, kInL2, kInL2, ahead})},
            {"one_sm_dram", load(1, {usual, kInDram, kInDram, ahead})},
            {"all_sms_l2", load(sms, {usual, kInL2, kInL2, ahead})},
            {"all_sms_dram", load(sms, {usual, kInDram, kInDram, ahead})}});
  for (u32 grid : {2, 8, 16, 32, 66})
    report(text("tensor_load_bytes_per_cycle_%u_sms", grid), {{"l2", load(grid, {usual, kInL2, kInL2})}});
  for (u32 sharers : {1, 2, 4, 8, 24, 120}) {
    const auto shared_by = [&](u32 blocks, u32 stagger) {
      return load(120, {usual, kInL2, kInL2, 16, 0, blocks, sharers, stagger});
    };
    report(text("tensor_load_bytes_per_cycle_120_sms_%u_sharers", sharers),
           {{"in_step", shared_by(1, 0)}, {"in_step_in_clusters", shared_by(std::min(sharers, 8u), 0)}});
  }
  for (u32 mib : {1, 8})
    report(text("tensor_load_bytes_per_cycle_all_sms_same_%u_mib", mib),
           {{"staggered", load(sms, {usual, mib * 1024 * kKib, 0, 16, 0, 1, 1, 37})}});
  report("tensor_load_bytes_per_cycle_one_sm",
         {{"swizzled", bytes_per_cycle<kLoad, true>(1, {usual, kInL2, kInL2}, CU_TENSOR_MAP_SWIZZLE_128B)},
          {"shifted_16", load(1, {usual, kInL2, kInL2, 16, 16})},
          {"shifted_64", load(1, {usual, kInL2, kInL2, 16, 64})},
          {"out_of_bounds", load(1, {usual, kInL2, kInL2, 16, kPitch})}});
  for (u32 blocks : {2, 4, 8}) {
    const u32 all = blocks == 2 ? sms : 120;  // larger clusters leave SMs idle
    const Stream in_l2{usual, kInL2, kInL2, 16, 0, blocks};
    const Stream in_dram{usual, blocks * kInDram, blocks * kInDram, 16, 0, blocks};
    report(text("multicast_bytes_per_cycle_%u_blocks", blocks),
           {{"one_cluster_l2", bytes_per_cycle<kMulticast, true>(blocks, in_l2)},
            {"all_sms_l2", bytes_per_cycle<kMulticast, true>(all, in_l2)},
            {"all_sms_dram", bytes_per_cycle<kMulticast, true>(all, in_dram)}});
    const Stream tiny{{128, 1}, kInL2, kInL2, 1, 0, blocks};
    report(text("multicast_round_%u_blocks", blocks),
           {{"multicast", 128 * blocks / bytes_per_cycle<kMulticast, true>(blocks, tiny)},
            {"own_load", 128 / load(blocks, tiny)}});
    report(text("bulk_to_next_block_%u_blocks", blocks),
           {{"round", 128 / bytes_per_cycle<kToNextBlock, false>(blocks, tiny)},
            {"bytes_per_cycle_one_cluster", bytes_per_cycle<kToNextBlock, false>(blocks, in_l2)},
            {"bytes_per_cycle_all_sms", bytes_per_cycle<kToNextBlock, false>(all, in_l2)}});
  }
}

// ---- mbarriers, fences and clusters

constexpr u32 kSteps = 256;

// Repeats a step, which may depend on the last through `v`. `b` is the mbarriers, and `remote` the next block's memory.
template <class Step>
__global__ void __launch_bounds__(1024, 1) repeat(Step step, u32 blocks) {
  const u32 barriers = prepare(), remote = in_block((blockIdx.x + 1) % blocks, shared(memory));
  if (threadIdx.x == 0) init(barriers + 8, (1 << 20) - 1);  // never completes
  u32 v = memory[0];
  sync_cluster();
  const u32 start = now();
  LOOP(turn, kSteps / 16) UNROLLED(i, 16) v = step(v, barriers, remote, i);
  keep(v);
  __syncthreads();
  note(0, now() - start);
  sync_cluster();
}
#define STEP(...) [] __device__(u32 v, u32 b, u32 remote, u32 i) { __VA_ARGS__; return v; }

template <class Step>
double cycles_per_step(Step step, u32 threads, u32 blocks = 1, u32 grid = 0) {
  return measure(repeat<Step>, {grid ? grid : blocks, threads, blocks > 1 ? blocks : 0}, step, blocks)[0] / kSteps;
}

template <class Step>
void time_step(const char* name, Step step) {
  report(name, {{"1_thread", cycles_per_step(step, 1)}, {"1_warp", cycles_per_step(step, 32)},
                {"4_warps", cycles_per_step(step, 128)}, {"32_warps", cycles_per_step(step, 1024)}});
}

template <class Step>
void time_in_clusters(const char* name, Step step, u32 threads) {
  Figures got;
  for (u32 blocks : {1, 2, 4, 8, 16})
    got.push_back({text("%u_blocks", blocks), cycles_per_step(step, threads, blocks)});
  for (u32 blocks : {2, 4, 8})
    got.push_back({text("120_sms_by_%u", blocks), cycles_per_step(step, threads, blocks, 120)});
  report(text("%s_%u_threads", name, threads), got);
}

// One warp arrives after a pause, while another waits. Notes the sum of the times from arrival to waking.
template <bool Spins>
__global__ void wake_up(u32 pause) {
  const u32 barriers = prepare();
  volatile u32* times = memory;
  LOOP(i, kSteps) {
    __syncthreads();
    u32 time = now();
    if (threadIdx.x == 0) {
      LOOP(poll, kMostPolls) if (now() - time > pause + i % 64) break;
      time = now();
      arrive(barriers + 8 * i);
    } else if (threadIdx.x >= 32) {
      wait<Spins>(barriers + 8 * i, 0);
      time = now();
    }
    if (threadIdx.x % 32 == 0) times[threadIdx.x / 32 * kSteps + i] = time;
  }
  __syncthreads();
  u32 total = 0;
  LOOP(i, kSteps) total += times[kSteps + i] - times[i];
  note(0, total);
}

// Two blocks signal each other in turn.
enum Signal : u32 { kArrive, kArriveForCluster, kAsyncStore };
template <Signal Kind>
__global__ void ping_pong() {
  const u32 barriers = prepare(), other = in_block(blockIdx.x ^ 1, barriers);
  if (Kind == kAsyncStore) LOOP(i, kSteps) expect(barriers + 8 * i, 4);
  sync_cluster();
  const u32 start = now();
  LOOP(i, kSteps) {
    if (blockIdx.x == 1) wait(barriers + 8 * i, 0);
    if (Kind == kArrive) PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(other + 8 * i));
    if (Kind == kArriveForCluster)
      PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(other + 8 * i));
    if (Kind == kAsyncStore)
      PTX("st.async.shared::cluster" COMPLETES ".u32 [%0], 1, [%1];", "r"(other - 8), "r"(other + 8 * i));
    if (blockIdx.x == 0) wait(barriers + 8 * i, 0);
  }
  note(0, now() - start);
  sync_cluster();
}

__global__ void __launch_bounds__(512, 1) trade_registers() {
  const u32 start = now();
  LOOP(i, kSteps) PTX("setmaxnreg.dec.sync.aligned.u32 40; setmaxnreg.inc.sync.aligned.u32 128;");
  note(0, now() - start);
}

// A word in the first 16 KiB that differs by thread and by step, without pattern.
__device__ u32 scattered(u32 i) {
  const u32 x = (threadIdx.x * 16 + i) * 0x9E3779B1;
  return (x ^ x >> 15) * 0x85EBCA6B >> 20 << 2;
}
__device__ u32 in_any_block(u32 i) {
  return in_block(scattered(i + 7777) / 4 & WORD("mov.u32 %0, %%cluster_nctarank;") - 1, shared(memory)) + scattered(i);
}

void barrier_probes() {
  time_step("empty_step", STEP(asm volatile("" : "+r"(v))));
  time_step("ld_shared_chain", STEP(v = WORD("ld.volatile.shared.u32 %0, [%1];", "r"(b - 8 + v))));
  time_step("arrive_chain", STEP(v = WORD("{ .reg .b64 t; mbarrier.arrive.shared.b64 t, [%1]; mov.b64 {_, %0}, t; }",
                                          "r"(b + 8 + v)) >> 31));
  time_step("arrive", STEP(arrive(b + 8)));
  time_step("arrive_by_one_lane", STEP(if (threadIdx.x % 32 == 0) arrive(b + 8)));
  time_step("test_wait_chain", STEP(v = !test_wait(b + v, 1)));
  time_step("try_wait_chain", STEP(v = !try_wait(b + v, 1)));
  time_step("wait_already_over", STEP(wait(b, 1)));
  time_step("try_wait_time_out", STEP(v = try_wait(b + v, 0)));
  const auto hinted = STEP(v = TRUTH("mbarrier.try_wait.parity.shared.b64 p, [%1], 0, 20000;", "r"(b + v)));
  report("try_wait_time_out_with_hint_of_20_us", {{"1_warp", cycles_per_step(hinted, 32)}});
  for (u32 pause : {200, 2000})
    report(text("wake_up_after_%u", pause), {{"try_wait", measure(wake_up<false>, {1, 64}, pause)[0] / kSteps},
                                             {"test_wait", measure(wake_up<true>, {1, 64}, pause)[0] / kSteps}});
  report("remote_signal_one_way",
         {{"arrive", measure(ping_pong<kArrive>, {2, 1, 2})[0] / kSteps / 2},
          {"arrive_release_cluster", measure(ping_pong<kArriveForCluster>, {2, 1, 2})[0] / kSteps / 2},
          {"st_async", measure(ping_pong<kAsyncStore>, {2, 1, 2})[0] / kSteps / 2}});
  time_step("fence_proxy_async_shared", STEP(PTX("fence.proxy.async.shared::cta;")));
  time_step("st_shared_then_fence_proxy_async_shared",
            STEP(PTX("st.shared.u32 [%0], 0; fence.proxy.async.shared::cta;", "r"(shared(memory + threadIdx.x)))));
  time_step("fence_proxy_async", STEP(PTX("fence.proxy.async;")));
  time_step("fence_cluster", STEP(PTX("fence.acq_rel.cluster;")));
  time_step("empty_bulk_group", STEP(PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;")));
  const auto store_matrices = STEP(PTX("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %1, %1, %1};",
                                       "r"(shared(memory) + 16 * threadIdx.x + 512 * i), "r"(v)));
  report("stmatrix_x4", {{"1_warp", cycles_per_step(store_matrices, 32)},
                         {"32_warps", cycles_per_step(store_matrices, 1024)}});
  cudaFuncAttributes built;
  check(cudaFuncGetAttributes(&built, trade_registers));
  if (built.numRegs != 128) return;  // with fewer, the increase would wait for ever
  report("setmaxnreg_dec_and_inc", {{"1_group", measure(trade_registers, {1, 128})[0] / kSteps},
                                    {"4_groups", measure(trade_registers, {1, 512})[0] / kSteps}});
}

void cluster_probes() {
  for (u32 threads : {32, 256, 1024}) {
    time_in_clusters("cluster_barrier",
                     STEP(PTX("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;")), threads);
    time_in_clusters("cluster_barrier_relaxed",
                     STEP(PTX("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;")), threads);
  }
#define LOAD_WORD(at) WORD("ld.volatile.shared::cluster.u32 %0, [%1];", "r"(at))
#define ADD_WORD(at) WORD("atom.shared::cluster.add.u32 %0, [%1], %2;", "r"(at), "r"(zero))
  time_in_clusters("remote_ld_chain", STEP(v = LOAD_WORD(remote + v)), 1);
  time_in_clusters("remote_atom_chain", STEP(const u32 zero = v; v = ADD_WORD(remote + v)), 1);
  time_in_clusters("remote_st_then_ld_chain",
                   STEP(PTX("st.volatile.shared::cluster.u32 [%0], %1;", "r"(remote), "r"(v));
                        v = LOAD_WORD(remote)), 1);
#define PATTERNS(name, access)                                                                                 \
  time_in_clusters(name "_coalesced", STEP(const u32 at = remote + 4 * threadIdx.x + 4096 * i; access), 1024); \
  time_in_clusters(name "_scattered", STEP(const u32 at = remote + scattered(i); access), 1024);               \
  time_in_clusters(name "_any_block", STEP(const u32 at = in_any_block(i); access), 1024);
  PATTERNS("remote_ld", v += LOAD_WORD(at))
  PATTERNS("remote_st", PTX("st.volatile.shared::cluster.u32 [%0], 0;", "r"(at)))
  PATTERNS("remote_red", PTX("red.shared::cluster.add.u32 [%0], %1;", "r"(at), "r"(b)))
  PATTERNS("remote_atom", const u32 zero = b >> 31; v += ADD_WORD(at))
  time_in_clusters("remote_ld_16_bytes",
                   STEP(v += WORD("{ .reg .b32 a, b, c; ld.volatile.shared::cluster.v4.u32 {a, b, c, %0}, [%1]; }",
                                  "r"(remote + 16 * threadIdx.x + 4096 * i))), 1024);
  time_in_clusters("remote_st_16_bytes", STEP(PTX("st.volatile.shared::cluster.v4.u32 [%0], {%1, %1, %1, %1};",
                                                  "r"(remote + 16 * threadIdx.x + 4096 * i), "r"(v))), 1024);
}

// Nsight Compute times these, so their lines have no figures yet.
__global__ void nothing() {}
void launch_probes() {
  for (u32 blocks : {0, 1, 2, 4, 8})
    for (Shape shape : {Shape{8, 128, blocks, 0}, {12'000, 128, blocks, 0}, {12'000, 128, blocks, kSharedBytes}}) {
      for (u32 run = 0; run < kRuns; ++run) launch(nothing, shape);
      report(text("launch_%u_blocks_cluster_%u_shared_%u", shape.grid, blocks, shape.shared_bytes), {});
    }
}

int main(int count, char** words) {
  const std::pair<std::string, void (*)()> groups[] = {{"wgmma", wgmma_probes}, {"copies", copy_probes},
      {"barriers", barrier_probes}, {"clusters", cluster_probes}, {"launches", launch_probes}};
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  sms = device.multiProcessorCount;
  check(cudaMalloc(&buffer, kBufferBytes));
  check(cudaMemset(buffer, 0x3C, kBufferBytes));
  for (const auto& [name, run] : groups)
    if (count == 2 && name == words[1]) return run(), 0;
  fputs("usage: probes_hopper wgmma|copies|barriers|clusters|launches\n", stderr);
  return 2;
}
