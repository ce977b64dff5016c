// The timing of wgmma, copies, mbarriers and clusters on an H100, each by what one change adds to a small kernel.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/timing/cluster_placement.hpp"
#include "sim/timing/memory/read_merger.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

struct AsyncLaunch {
  int threads = 1;
  int blocks = 1;  // in one cluster
  std::vector<std::string> settings;
};

Timing on_hopper(const std::string& body, AsyncLaunch launch = {}) {
  launch.settings.emplace_back("instruction_cache.bytes=0");
  const std::string text = fmt::format(R"(include "hopper.isa"
      shared tile: u32[8192] [align = 1024]
      shared full: u64[1]
      launch k {{
        grid {1}
        cluster {1}
        block {0}
        data: u32[8192]
      }}
      kernel k(data: ptr) {{
        if cmp.eq.u32 %thread.x, 0 {{
          mbarrier_init [full], 1
        }}
        cluster_arrive
        cluster_wait
        {2}
      }})",
                                       launch.threads, launch.blocks, body);
  return run_timed(from_isa(text), {.arch = "h100", .settings = launch.settings}).timing;
}

std::int64_t hopper_cycles(const std::string& body, const AsyncLaunch& launch = {}) {
  return static_cast<std::int64_t>(on_hopper(body, launch).cycles.count());
}

// What raising a key from 1,000 to 1,100 adds.
std::int64_t added_by(const std::string& key, const std::string& body, AsyncLaunch launch = {}) {
  launch.settings.push_back(key + "=1000");
  const std::int64_t before = hopper_cycles(body, launch);
  launch.settings.back() = key + "=1100";
  return hopper_cycles(body, launch) - before;
}

// 400 cycles of arithmetic.
const std::string kBusyWork =
    "x = cvt.f32.u32 %thread.x\n repeat 100 {\n x = mad.f32 x, x, 1.0\n }\n store.shared.f32 [tile + 32764], x\n";

std::string products(int count, int columns, const std::string& meanwhile = "") {
  return fmt::format(R"(matrix_descriptor(both, tile, 16, 256, 32)
      repeat i in 0..{1} {{
        sum[i] = mov.f32 0.0
      }}
      wgmma_fence
      repeat {0} {{
        sum[0..{1}] = wgmma.f32.f16 both, both, 1, sum[0..{1}]
      }}
      wgmma_commit
      {2}
      wgmma_wait 0
      store.shared.f32 [tile + 32760], sum[0])",
                     count, columns / 2, meanwhile);
}

TEST(WgmmaTiming, TakesHalfACycleAColumnOrTheTimeToReadItsFactors) {
  const auto each = [](int columns) {
    return (hopper_cycles(products(20, columns), {128}) - hopper_cycles(products(10, columns), {128})) / 10;
  };
  EXPECT_EQ(each(256), 128);
  EXPECT_EQ(each(64), 32);
  EXPECT_EQ(each(32), 24);
}

TEST(WgmmaTiming, WarpgroupsShareTheMatrixPipes) {
  EXPECT_EQ(hopper_cycles(products(20, 128), {256}) - hopper_cycles(products(10, 128), {256}), 2 * 10 * 64);
}

TEST(WgmmaTiming, AWaveWorksOnUntilItsWait) {
  EXPECT_LT(hopper_cycles(products(7, 256, kBusyWork), {128, 1, {"warpgroups.arithmetic_share=0.45"}}) -
                hopper_cycles(products(7, 256), {128}),
            50);
  EXPECT_GT(hopper_cycles(products(7, 256, kBusyWork), {128, 1, {"warpgroups.arithmetic_share=1"}}) -
                hopper_cycles(products(7, 256), {128}),
            300);
  EXPECT_EQ(added_by("warpgroups.latency", products(4, 64), {128}), 100);
  EXPECT_GT(on_hopper(products(7, 256), {128}).counters.cycles_in(Activity::Wgmma).count(), 4 * 6 * 128);
}

std::string bulk_load(int bytes, const std::string& meanwhile = "") {
  return fmt::format(
      "mbarrier_arrive [full], 1, {0}\n bulk_load [tile], data, {0}, full\n {1} mbarrier_wait [full], 0\n", bytes,
      meanwhile);
}

TEST(CopyTiming, AWaveWorksOnUntilItsWait) {
  EXPECT_EQ(added_by("copy_engine.latency", bulk_load(128)), 100);
  EXPECT_EQ(added_by("dram.latency", bulk_load(128)), 100);
  EXPECT_LT(hopper_cycles(bulk_load(128, kBusyWork)) - hopper_cycles(bulk_load(128)), 50);
}

TEST(CopyTiming, ALoadMovesAtTheEnginesRate) {
  const AsyncLaunch slow{
      .settings = {"copy_engine.load_bytes_per_cycle=1", "l2.far_latency=0", "dram.refresh_cycles=0"}};
  EXPECT_EQ(hopper_cycles(bulk_load(2048), slow) - hopper_cycles(bulk_load(1024), slow), 1024);
}

TEST(CopyTiming, AWaitForStoresEndsOnceTheyHaveLeft) {
  const std::string store = "bulk_store [tile], data, 4096\n bulk_commit\n";
  EXPECT_EQ(added_by("copy_engine.store_latency", store + "bulk_wait 0"), 100);
  EXPECT_EQ(added_by("copy_engine.store_latency", store + "bulk_wait 1"), 0);
}

TEST(MbarrierTiming, ASleepingWaveIssuesNothing) {
  const std::string body = "if cmp.eq.u32 %warp, 0 {\n mbarrier_wait [full], 0\n } else {\n" + kBusyWork +
                           "end if cmp.ne.u32 %lane, 0\n mbarrier_arrive [full]\n }";
  EXPECT_EQ(added_by("mbarrier.wake_latency", body, {64}), 100);
  const Timing soon = on_hopper(body, {64}), late = on_hopper(body, {64, 1, {"mbarrier.wake_latency=5000"}});
  EXPECT_EQ(late.wave_instructions, soon.wave_instructions);
  EXPECT_GT(soon.counters.cycles_in(Activity::Mbarrier).count(), 400);
}

TEST(MbarrierTiming, ATestFailsUntilTheCopyHasLanded) {
  const std::string polls =
      "mbarrier_arrive [full], 1, 128\n bulk_load [tile], data, 128, full\n loop {\n done = mbarrier_test [full], 0\n "
      "break if done\n }";
  EXPECT_GT(on_hopper(polls, {.settings = {"copy_engine.latency=5000"}}).wave_instructions,
            on_hopper(polls).wave_instructions + 100);
}

TEST(MbarrierTiming, AnArrivalBehindCopiesDoesNotHoldItsWave) {
  const auto pipeline = [](const std::string& meanwhile) {
    return "copy_async [tile], data, 16, 16\n copy_arrive [full]\n" + meanwhile + "mbarrier_wait [full], 0\n" +
           kBusyWork;
  };
  EXPECT_EQ(added_by("dram.latency", pipeline("")), 100);
  const std::string other_work =
      "y = cvt.f32.u32 %block.x\n repeat 100 {\n y = mad.f32 y, y, 2.0\n }\n store.shared.f32 [tile + 64], y\n";
  EXPECT_LT(hopper_cycles(pipeline(other_work)) - hopper_cycles(pipeline("")), 50);
}

TEST(CopyTiming, LanesThatCopyNoBytesAskNothingOfL2) {
  const auto sectors = [](int copying) {
    const std::string body = fmt::format(R"(copies = cmp.lt.u32 %thread.x, {}
        bytes = select.u32 copies, 16, 0
        wide = cvt.u64.u32 %thread.x
        from = mad.u64 wide, 32, data
        copy_async [tile + %thread.x*16], from, 16, bytes)",
                                         copying);
    return on_hopper(body, {32}).counters.memory.l2_read_sectors;
  };
  EXPECT_EQ(sectors(32), 32);
  EXPECT_EQ(sectors(5), 5);
  EXPECT_EQ(sectors(0), 0);
}

TEST(ClusterTiming, OnlyAnotherBlocksMemoryIsFar) {
  const auto reads = [](const std::string& rank) {
    return "other = xor.b32 %cluster_rank, 1\n at = map_shared tile, " + rank +
           "\n x = load.shared.u32 [at]\n store.shared.u32 [tile + 4], x\n cluster_arrive\n cluster_wait";
  };
  EXPECT_EQ(added_by("clusters.latency", reads("other"), {1, 2}), 100);
  EXPECT_EQ(added_by("clusters.latency", reads("%cluster_rank"), {1, 2}), 0);
  EXPECT_EQ(added_by("clusters.barrier_latency", reads("other"), {1, 2}), 200);
}

TEST(ClusterTiming, AMulticastReadsL2Once) {
  const std::string body =
      "mbarrier_arrive [full], 1, 1024\n if cmp.eq.u32 %cluster_rank, 0 {\n bulk_load [tile], data, 1024, full, 15\n "
      "}\n mbarrier_wait [full], 0";
  EXPECT_EQ(on_hopper(body, {1, 4}).counters.memory.l2_read_sectors, 1024 / 32);
  EXPECT_EQ(added_by("dram.latency", body, {1, 4}), 100);
}

// As cudaOccupancyMaxActiveClusters gives them for an H100.
TEST(ClusterPlacements, FillEachGpcWithWholeClusters) {
  const auto resident = [](int slots, std::uint32_t blocks) {
    ClusterPlacement placement(std::array{2, 2, 2, 2, 8, 16, 16, 16, 16, 16, 18, 18}, slots, blocks);
    int clusters = 0;
    while (!placement.take().empty()) ++clusters;
    return clusters;
  };
  EXPECT_EQ(resident(1, 2), 66);
  EXPECT_EQ(resident(1, 4), 30);
  EXPECT_EQ(resident(2, 4), 62);
  EXPECT_EQ(resident(3, 3), 124);
  EXPECT_EQ(resident(8, 16), 58);
}

TEST(ReadMergers, JoinReadsOfOnePartitionWithinTheWindow) {
  ReadMerger merger(Cycles(100));
  const LineAccess line{.line = 7, .sectors = 3};
  EXPECT_FALSE(merger.merges(kStart, line, 0));
  EXPECT_FALSE(merger.merges(kStart, line, 1));
  EXPECT_TRUE(merger.merges(kStart + Cycles(99), line, 0));
  EXPECT_FALSE(merger.merges(kStart + Cycles(100), line, 0));
  EXPECT_FALSE(merger.merges(kStart + Cycles(101), {.line = 7, .sectors = 4}, 0));
}

}  // namespace
}  // namespace gpusim::sim::testing
