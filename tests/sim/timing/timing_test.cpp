// Cycles counts worked out by hand on `toy`. There a wave issues one instruction a cycle, arithmetic takes 4 cycles, a
// taken branch 4, a barrier 10, L1 20, L2 100 and DRAM 400, and DRAM moves a 128-byte line in 2. A run ends one cycle
// after its last `end` issues.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Shape {
  int waves = 1;
  int blocks = 1;
  std::vector<std::string> settings;
  Observer* observer = nullptr;
};

// `body` is allocated code; param[0] is a buffer.
Timing on_toy(const std::string& body, const Shape& shape = {}) {
  const std::string text = fmt::format(R"(allocated "toy" [wave_size = 64, max_regs = 64]
      launch k {{
        grid {}
        block {}
        data: u32[1 << 16]
      }}
      kernel k(data: u64 @ 0) [shared_bytes = 16384] {{
        {}
        end
      }})",
                                       shape.blocks, 64 * shape.waves, body);
  return run_timed(from_isa(text),
                   {.settings = shape.settings, .simulate = {.mode = RunMode::Full, .observer = shape.observer}})
      .timing;
}

// Eleven dependent instructions, at cycles 0, 4, ... 40.
constexpr const char* kChain = R"(v0 = mov.f32 1.0
    repeat k in 0..10 {
      v0 = add.f32 v0, 1.0
    })";

// Leaves data + stride * thread in v[2:3]; what needs it issues at cycle 8.
std::string addresses(int stride) {
  return fmt::format("v0 = mov.u32 %thread.x\n v[2:3] = mad_wide.u32 v0, {}, param[0]\n", stride);
}

TEST(ToyCycles, ADependentChainWaitsForEachResult) {
  const Timing timing = on_toy(kChain);
  EXPECT_EQ(timing.cycles.count(), 42);
  EXPECT_EQ(timing.counters.cycles_in(Activity::Issue).count(), 12);
  EXPECT_EQ(timing.counters.cycles_in(Activity::Dependency).count(), 10 * 3);
}

TEST(ToyCycles, FourWavesHideALatencyOfFour) {
  const auto cycles = [](int waves) {
    return on_toy(kChain, {.waves = waves,
                           .settings = {"sm.simds=1", "issue.scheduler=loose_round_robin", "vgprs.per_lane=512"}})
        .cycles.count();
  };
  // Until the gaps are full, a wave adds only its last addition and its end; after that, all its 12 instructions.
  EXPECT_EQ(cycles(2), 44);
  EXPECT_EQ(cycles(4), 4 * 12);
  EXPECT_EQ(cycles(5), 5 * 12);
}

TEST(ToyCycles, OperandsInOneBankTakeAnExtraCycle) {
  const auto additions = [](const std::string& second) {
    std::string body;
    for (int result = 10; result < 20; ++result) body += fmt::format("v{} = add.f32 v1, {}\n", result, second);
    return on_toy(body);
  };
  EXPECT_EQ(additions("v2").cycles.count(), 10 + 1);
  EXPECT_EQ(additions("v5").cycles.count(), 20 + 1);
  EXPECT_EQ(additions("v5").counters.cycles_in(Activity::RegisterBank).count(), 10);
}

TEST(ToyCycles, AnUncoalescedLoadFetchesALineForEachLane) {
  const auto load = [](int stride) {
    return on_toy(addresses(stride) + "v1 = load.global.u32 [v[2:3]]\n v1 = add.u32 v1, 1");
  };
  // The last of n lines starts at 8 + 2 (n - 1) and takes 400; the addition and the end follow.
  EXPECT_EQ(load(4).cycles.count(), 8 + 2 * 1 + 400 + 2);
  EXPECT_EQ(load(128).cycles.count(), 8 + 2 * 63 + 400 + 2);
  const SpaceCounters global = load(128).counters.memory[Traffic::Global];
  EXPECT_EQ(global.transactions, 64);
  EXPECT_EQ(global.ideal_transactions, 2);
}

TEST(ToyCycles, AWideLoadMayCrossALine) {
  const auto lines = [](int offset) {
    const std::string load = fmt::format("v[4:5], v[6:7], v[8:9], v[10:11] = load.global.u64 [v[2:3] + {}]", offset);
    return on_toy(addresses(256) + load).counters.memory[Traffic::Global].transactions;
  };
  EXPECT_EQ(lines(96), 64);
  EXPECT_EQ(lines(112), 128);
}

TEST(ToyCycles, ASecondLoadHitsL1OrL2) {
  const auto again = [](const std::string& flags) {
    return on_toy(addresses(0) + "v1 = load.global.u32 [v[2:3]]\n v1 = load.global" + flags +
                  ".u32 [v[2:3]]\n v1 = add.u32 v1, 1")
        .cycles.count();
  };
  EXPECT_EQ(again(""), 8 + 400 + 20 + 2);
  EXPECT_EQ(again(".volatile"), 8 + 400 + 100 + 2);
}

// Threads below `split` take the first side, which issues at 10, 14 and 18.
std::string two_sides(int split, const std::string& second_side) {
  return fmt::format(R"(v0 = mov.u32 %thread.x
      p0 = cmp.lt.u32 v0, {}
      s[0:1] = park.b64 0, !p0
      branch !exec, second
      repeat k in 0..3 {{
        v1 = add.u32 v1, 1
      }}
    second:
      resume.b64 s[0:1]
      {})",
                     split, second_side);
}

TEST(ToyCycles, ADivergentBranchRunsBothSides) {
  const std::string other_side = R"(s[0:1] = park.b64 0, p0
      branch !exec, done
      repeat k in 0..3 {
        v2 = add.u32 v2, 1
      }
    done:
      resume.b64 s[0:1])";
  // The second branch issues at 21. Then come additions at 22, 26 and 30, or the jump to 25; then resume and end.
  const Timing divergent = on_toy(two_sides(32, other_side));
  EXPECT_EQ(divergent.cycles.count(), 33);
  EXPECT_EQ(on_toy(two_sides(64, other_side)).cycles.count(), 27);
  EXPECT_LT(divergent.active_lanes, 0.75);
}

TEST(ToyCycles, ABarrierWaitsForTheSlowestWave) {
  // The first wave arrives at 20 and the second, which jumps, at 14. Both go on at 30.
  const Timing timing = on_toy(two_sides(64, "barrier"), {.waves = 2});
  EXPECT_EQ(timing.cycles.count(), 31);
  EXPECT_EQ(timing.counters.cycles_in(Activity::Barrier).count(), 9 + 15);
}

TEST(ToyCycles, SharedMemoryTakesAPassForEachWordOfABank) {
  const auto load = [](int stride) {
    return on_toy(fmt::format(
        "v0 = mov.u32 %thread.x\n v0 = mul.u32 v0, {}\n v1 = load.shared.u32 [v0]\n v1 = add.u32 v1, 1", stride));
  };
  // Each half of the wave takes its own passes; the load issues at 8, and its last pass takes 20.
  EXPECT_EQ(load(0).cycles.count(), 8 + 1 + 20 + 2);
  EXPECT_EQ(load(4).cycles.count(), 8 + 1 + 20 + 2);
  EXPECT_EQ(load(8).cycles.count(), 8 + 3 + 20 + 2);
  EXPECT_EQ(load(128).cycles.count(), 8 + 63 + 20 + 2);
  EXPECT_EQ(load(132).counters.memory[Traffic::Shared].transactions, 2);
}

TEST(ToyCycles, ABlockStartsWhenAnotherHasLeft) {
  // Shared memory holds 4 blocks on each of 4 CUs, one to a SIMD, and a successor starts 100 cycles later.
  EXPECT_EQ(on_toy(kChain, {.blocks = 16}).cycles.count(), 42);
  EXPECT_EQ(on_toy(kChain, {.blocks = 17}).cycles.count(), 42 + 100 + 42);
}

TEST(ToyCycles, CodeArrivesAtTheRateOfTheInstructionCache) {
  const std::string body = "repeat k in 0..256 {\n s0 = mov.u32 1\n }";
  EXPECT_EQ(on_toy(body).cycles.count(), 257);
  // The first 64 instructions are there. The other four chunks of 512 bytes are fetched from then on, 256 cycles each.
  EXPECT_EQ(on_toy(body, {.settings = {"instruction_cache.bytes=4096", "instruction_cache.fill_bytes_per_cycle=2"}})
                .cycles.count(),
            64 + 4 * 256 + 1);
}

TEST(ToyCycles, SmallerChunksOfCodeMissSooner) {
  // Only the first 16 instructions are there, and each of the other 16 chunks takes 64 cycles.
  const Shape shape{.settings = {"instruction_cache.bytes=4096", "instruction_cache.fill_bytes_per_cycle=2",
                                 "instruction_cache.chunk_bytes=128"}};
  EXPECT_EQ(on_toy("repeat k in 0..256 {\n s0 = mov.u32 1\n }", shape).cycles.count(), 16 + 16 * 64 + 1);
}

TEST(ToyCycles, ACallerThatWasEvictedIsFetchedAgain) {
  const Input input = from_isa(R"(allocated "toy" [wave_size = 64, max_regs = 64]
      launch k { grid 1; block 64 }
      kernel k() { call &filler; end }
      function filler() {
        repeat i in 0..256 { s0 = mov.u32 1 }
        return
      })");
  const auto cycles = [&](int bytes) {
    const std::vector<std::string> settings{fmt::format("instruction_cache.bytes={}", bytes),
                                            "instruction_cache.fill_bytes_per_cycle=2"};
    return run_timed(input, {.settings = settings, .simulate = {.mode = RunMode::Full}}).timing.cycles.count();
  };
  // One more chunk, fetched during the last three cycles of the return's latency and after.
  EXPECT_EQ(cycles(1024) - cycles(4096), 256 - 3);
}

TEST(ToyCycles, BlocksAndWavesStartNoFasterThanTheirIntervals) {
  const auto last_start = [](int blocks, int waves, const std::string& setting) {
    return on_toy(kChain, {.waves = waves, .blocks = blocks, .settings = {setting}}).cycles.count() - 42;
  };
  EXPECT_EQ(last_start(3, 1, "dispatch.block_interval=7"), 2 * 7);
  EXPECT_EQ(last_start(3, 2, "dispatch.wave_interval=7"), 2 * 2 * 7);
  // The fifth block is the first to share a CU.
  EXPECT_EQ(last_start(4, 1, "dispatch.sm_block_interval=7"), 0);
  EXPECT_EQ(last_start(5, 1, "dispatch.sm_block_interval=7"), 7);
  EXPECT_EQ(last_start(1, 3, "dispatch.sm_wave_interval=7"), 2 * 7);
}

// The cycles from issue to use of a load whose lines an earlier one has brought into L1.
std::uint64_t l1_hit_latency(int stride, const std::vector<std::string>& settings) {
  const auto loads = [&](int count) {
    const std::string repeated = fmt::format("repeat k in 0..{} {{\n v1 = load.global.u32 [v[2:3]]\n }}\n", count);
    std::vector<std::string> large_l1 = settings;
    large_l1.emplace_back("l1.bytes=1MiB");
    return on_toy(addresses(stride) + repeated + "v1 = add.u32 v1, 1", {.settings = large_l1}).cycles;
  };
  return (loads(2) - loads(1)).count();
}

// The latency of 20 includes the first cycle of work.
TEST(LoadStoreUnit, AHitTakesTheLongerOfItsTagsAndItsData) {
  EXPECT_EQ(l1_hit_latency(0, {}), 20);
  EXPECT_EQ(l1_hit_latency(4, {}), 19 + 2);
  EXPECT_EQ(l1_hit_latency(4, {"l1.lines_per_cycle=0.25"}), 19 + 2 * 4);
  EXPECT_EQ(l1_hit_latency(4, {"l1.bytes_per_cycle=32"}), 19 + 256 / 32);
  EXPECT_EQ(l1_hit_latency(4, {"l1.bytes_per_cycle=31"}), 19 + 256 / 32 + 1);
}

TEST(LoadStoreUnit, ABankedL1ReadsLinesAtOneSectorInTurn) {
  const std::vector<std::string> banked{"sector_bytes=32", "l1.lines_per_cycle=64", "l1.banked=true"};
  EXPECT_EQ(l1_hit_latency(128, {banked[0], banked[1]}), 20);
  EXPECT_EQ(l1_hit_latency(128, banked), 19 + 64);
  EXPECT_EQ(l1_hit_latency(128 + 32, banked), 19 + 64 / 4);
}

TEST(LoadStoreUnit, WavesStallOnceTheQueueIsFull) {
  // The first store has 64 cycles of work from cycle 8, and the second could issue at 9.
  const auto stalled = [](int queue) {
    return on_toy(addresses(128) + "store.global.u32 [v[2:3]], v0\n store.global.u32 [v[2:3]], v0",
                  {.settings = {fmt::format("l1.queue_cycles={}", queue)}})
        .counters.cycles_in(Activity::MemoryQueue)
        .count();
  };
  EXPECT_EQ(stalled(63), 0);
  EXPECT_EQ(stalled(62), 1);
}

TEST(LoadStoreUnit, ARequestThatCannotLeaveHoldsUpHitsBehindIt) {
  // With room for one read, the second of the load's two lines leaves at 8 + 100. The store could issue at 9.
  const auto stalled = [](int reads) {
    return on_toy(addresses(4) + "v1 = load.global.u32 [v[2:3]]\n store.global.u32 [v[2:3]], v0",
                  {.settings = {fmt::format("l1.reads_in_flight={}", reads)}})
        .counters.cycles_in(Activity::MemoryQueue)
        .count();
  };
  EXPECT_EQ(stalled(2), 0);
  EXPECT_EQ(stalled(1), 8 + 100 - 16 - 9);
}

TEST(LoadStoreUnit, L1WaitsForSharedMemoryWhereTheyAreOneArray) {
  // The shared store has 64 passes from cycle 8, and the load issues at 13.
  const std::string body = R"(v0 = mov.u32 %thread.x
      v4 = mul.u32 v0, 128
      store.shared.u32 [v4], v0
      v[2:3] = mad_wide.u32 v0, 0, param[0]
      v1 = load.global.u32 [v[2:3]]
      v1 = add.u32 v1, 1)";
  EXPECT_EQ(on_toy(body).cycles.count(), 13 + 400 + 2);
  EXPECT_EQ(on_toy(body, {.settings = {"l1.bytes=128KiB", "l1.carve_outs=65536"}}).cycles.count(), 8 + 64 + 400 + 2);
}

TEST(LoadStoreUnit, ALaunchLastsUntilItsStoresReachL2) {
  EXPECT_EQ(on_toy(addresses(0) + "store.global.u32 [v[2:3]], v0").cycles.count(), 8 + 100);
}

TEST(LoadStoreUnit, ASharedAtomicTakesAPassForEachLaneOfABank) {
  const auto add = [](int stride) {
    return on_toy(fmt::format("v0 = mov.u32 %thread.x\n v0 = mul.u32 v0, {}\n v1 = atomic.add.shared.u32 [v0], v0\n"
                              "v1 = add.u32 v1, 1",
                              stride))
        .cycles.count();
  };
  EXPECT_EQ(add(4), 8 + 2 * 2 + 19 + 2);
  EXPECT_EQ(add(0), 8 + 64 * 2 + 19 + 2);
}

TEST(LoadStoreUnit, AnIntegerAtomicOnOneAddressIsOneUpdate) {
  // The first atomic issues at 4 and takes the slice for 20 cycles an update. The second then waits for it or for DRAM.
  const auto twice = [](const std::string& type) {
    const std::string atomic = "atomic.add.global." + type + " [s[0:1]], v0\n";
    return on_toy("v0 = mov.u32 1\n s[0:1] = mov.u64 param[0]\n" + atomic + atomic,
                  {.settings = {"l2.atomic_interval=20"}})
        .cycles.count();
  };
  EXPECT_EQ(twice("u32"), 4 + 400);
  EXPECT_EQ(twice("f32"), 4 + 64 * 20 + 100);
}

// Faults unless the register holds the value.
std::string trap_unless(const std::string& reg, int value) {
  return fmt::format("\n p0 = cmp.eq.u32 {}, {}\n branch p0, fine\n trap\n fine:\n", reg, value);
}

TEST(RunAhead, TheClockShowsTheCycleOfIssue) {
  const std::string read_clock = std::string(kChain) + "\n v[2:3] = mov.u64 %clock";
  EXPECT_NO_THROW(on_toy(read_clock + trap_unless("v2", 41)));
  EXPECT_THROW(on_toy(read_clock + trap_unless("v2", 40)), KernelFault);
}

TEST(RunAhead, AVolatileLoadSeesOnlyWhatWasStoredBeforeItIssues) {
  // Waves on two SIMDs. Both branch at cycle 8. The first stores 7 at 12 + 11, and the second loads at 9 + `delay`.
  const auto expect_to_read = [](int delay, int value) {
    const std::string body = fmt::format(R"(v0 = mov.u32 %thread.x
        p0 = cmp.lt.u32 v0, 64
        v2 = mov.u32 0
        v3 = mov.u32 7
        branch p0, writer
        repeat k in 0..{} {{ s4 = mov.u32 0 }}
        v1 = load.shared.volatile.u32 [v2]
        {}
        end
      writer:
        repeat k in 0..11 {{ s4 = mov.u32 0 }}
        store.shared.volatile.u32 [v2], v3)",
                                         delay, trap_unless("v1", value));
    EXPECT_NO_THROW(on_toy(body, {.waves = 2})) << delay;
  };
  expect_to_read(13, 0);
  expect_to_read(15, 7);
}

TEST(Kernels, ReturnAsTheyEnd) {
  const auto cycles = [](const std::string& leave, const std::string& arch) {
    const std::string text = fmt::format(R"(launch k {{ grid 2; block 128; x: u32[5] }}
        kernel k(x: ptr) {{
          if cmp.ge.u32 %thread.x, 5 {{ {0} }}
          store.global.u32 [x + %thread.x*4], 7
          {0}
        }})",
                                         leave);
    return run_timed(from_isa(text), {.arch = arch, .simulate = {.mode = RunMode::Full}}).timing.cycles.count();
  };
  for (const char* arch : {"h100", "mi100"}) EXPECT_EQ(cycles("return", arch), cycles("end", arch)) << arch;
  EXPECT_EQ(on_toy("return").cycles.count(), on_toy("").cycles.count());
}

TEST(WaitCounters, AResultMustBeWaitedFor) {
  const Shape counters{.settings = {"isa.dependencies=wait_counters"}};
  const std::string loads = addresses(0) + "v1 = load.global.u32 [v[2:3]]\n v4 = load.global.u32 [v[2:3] + 4096]\n";
  EXPECT_EQ(on_toy(loads + "wait_memory 0\n v1 = add.u32 v4, 1", counters).cycles.count(), 8 + 2 + 400 + 3);
  EXPECT_THAT(message_of<KernelFault>([&] { on_toy(loads + "wait_memory 1\n v1 = add.u32 v4, 1", counters); }),
              HasSubstr("still pending"));
}

TEST(WaitCounters, CountAMatrixStoreAsAnyOtherSharedAccess) {
  const auto wait_for_load = [](int pending) {
    on_toy(fmt::format("v0 = mov.u32 0\n v1 = load.shared.u32 [v0]\n store_matrix [v0], v0\n wait_shared {}\n"
                       "v1 = add.u32 v1, 1",
                       pending),
           {.settings = {"isa.dependencies=wait_counters"}});
  };
  EXPECT_NO_THROW(wait_for_load(1));
  EXPECT_THAT(message_of<KernelFault>([&] { wait_for_load(2); }), HasSubstr("still pending"));
}

struct IssueOrder : Observer {
  void on_wave(const WaveSpan& span) override {
    if (span.activity == Activity::Issue) waves.push_back(span.place.wave);
  }
  std::vector<int> waves;
};

TEST(Schedulers, EachPicksItsOwnOrder) {
  const auto order = [](const std::string& scheduler) {
    IssueOrder observer;
    on_toy("v0 = mov.u32 1\n v1 = add.u32 v0, 1\n v2 = mov.u32 1\n v3 = mov.u32 1",
           {.waves = 5,
            .settings = {"sm.simds=1", "issue.group_waves=3", "issue.scheduler=" + scheduler},
            .observer = &observer});
    observer.waves.resize(8);
    return observer.waves;
  };
  EXPECT_THAT(order("loose_round_robin"), ElementsAre(1, 2, 3, 4, 0, 1, 2, 3));
  EXPECT_THAT(order("oldest_first"), ElementsAre(0, 1, 2, 3, 0, 0, 0, 0));
  EXPECT_THAT(order("greedy_then_oldest"), ElementsAre(0, 1, 2, 3, 0, 0, 0, 0));
  EXPECT_THAT(order("greedy_then_youngest"), ElementsAre(0, 4, 3, 2, 1, 4, 4, 4));
  EXPECT_THAT(order("two_level"), ElementsAre(1, 2, 0, 4, 3, 1, 2, 0));
}

struct Ledger : Observer {
  void on_wave(const WaveSpan& span) override {
    Instant& until = ends.try_emplace({span.place.block, span.place.wave}, span.from).first->second;
    gaps += std::exchange(until, span.until) != span.from ? 1 : 0;
    cycles[static_cast<std::size_t>(span.activity)] += span.until - span.from;
  }
  std::map<std::pair<std::uint64_t, std::uint32_t>, Instant> ends;
  std::array<Cycles, kActivityNames.size()> cycles{};
  int gaps = 0;
};

TEST(Observers, HearEveryCycleOnceAndChangeNothing) {
  const Input input = load_input(std::vector{data_file("corpus/small/attention.yaml")});
  for (const char* arch : {"h100", "mi100"}) {
    Ledger ledger;
    const Timing alone = run_timed(input, {.arch = arch, .max_regs = 24}).timing;
    const Timing watched = run_timed(input, {arch, {}, 24, {.mode = RunMode::Full, .observer = &ledger}}).timing;
    EXPECT_EQ(watched.cycles.count(), alone.cycles.count());
    EXPECT_EQ(ledger.cycles, alone.counters.wave_cycles);
    EXPECT_EQ(ledger.gaps, 0);
    EXPECT_GT(alone.counters.cycles_in(Activity::Spill).count(), 0);
  }
}

MemoryCounters counters_of(const std::string& name, std::uint32_t max_regs = 255) {
  const Input input = load_input(std::vector{data_file("corpus/small/" + name + ".yaml")});
  return run_timed(input, {.arch = "h100", .max_regs = max_regs}).timing.counters.memory;
}

TEST(MemorySpaces, LocalArraysAndSpillsAreCountedApart) {
  const MemoryCounters array = counters_of("local_array");
  EXPECT_GT(array[Traffic::LocalArray].transactions, array[Traffic::LocalArray].ideal_transactions);
  EXPECT_EQ(array[Traffic::Spill].all_accesses(), 0);
  const MemoryCounters spills = counters_of("keccak", 24);
  EXPECT_GT(spills[Traffic::Spill].hits, 0);
  EXPECT_EQ(spills[Traffic::LocalArray].all_accesses(), 0);
}

TEST(MemorySpaces, ConstantsTakeAPassForEachAddress) {
  const SpaceCounters constant = counters_of("constant_8_addresses")[Traffic::Constant];
  EXPECT_GT(constant.transactions, 7 * constant.all_accesses());
  EXPECT_LE(constant.transactions, 8 * constant.all_accesses());
}

TEST(MemorySpaces, PaddingRemovesBankConflicts) {
  const SpaceCounters padded = counters_of("transpose_padded")[Traffic::Shared];
  EXPECT_EQ(padded.transactions, padded.all_accesses());
  // Stores take one pass, and loads 32.
  EXPECT_EQ(counters_of("transpose_conflict")[Traffic::Shared].transactions, padded.transactions / 2 * 33);
}

TEST(MemorySpaces, NeighbouringTexelsHitTheCache) {
  const SpaceCounters texture = counters_of("texture")[Traffic::Texture];
  EXPECT_GT(2 * texture.hits, texture.lookups);
}

}  // namespace
}  // namespace gpusim::sim::testing
