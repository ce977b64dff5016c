// What the executor refuses of mbarriers, copies, wgmma and clusters, each beside the nearest kernel that it accepts.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;

struct AsyncShape {
  int threads = 1;
  int blocks = 1;  // in one cluster
};

Input async_kernel(const std::string& body, AsyncShape shape) {
  return from_isa(fmt::format(R"(include "hopper.isa"
      shared tile: u32[2048] [align = 1024]
      shared full: u64[2]
      launch k {{
        grid {1}
        cluster {1}
        block {0}
        data: u32[1024], init = iota
        out: u32[256]
      }}
      kernel k(data: ptr, out: ptr) {{
        if cmp.eq.u32 %thread.x, 0 {{
          mbarrier_init [full], 1
          mbarrier_init [full + 8], 1
        }}
        cluster_arrive
        cluster_wait
        {2}
      }})",
                              shape.threads, shape.blocks, body));
}

// The same in a timed run, whose waves come in another order.
std::string async_fault(const std::string& body, AsyncShape shape = {}) {
  std::string untimed = message_of<KernelFault>([&] { KernelRun(async_kernel(body, shape)); });
  const std::string timed = message_of<KernelFault>([&] { run_timed(async_kernel(body, shape), {.arch = "h100"}); });
  EXPECT_EQ(untimed == "nothing was thrown", timed == "nothing was thrown") << untimed << timed;
  return untimed;
}

MATCHER(IsNoFault, "") { return arg == "nothing was thrown"; }

const std::string kLoadTile = "mbarrier_arrive [full], 1, 256\n bulk_load [tile], data, 256, full\n";
std::string read_tile(int byte) {
  return fmt::format("x = load.shared.u32 [tile + {}]\n store.global.u32 [out], x\n", byte);
}

TEST(InFlight, ABufferThatIsBeingFilledCannotBeRead) {
  EXPECT_THAT(async_fault(kLoadTile + read_tile(252)),
              AllOf(HasSubstr("reads shared address"), HasSubstr("still filling")));
  EXPECT_THAT(async_fault(kLoadTile + read_tile(256)), IsNoFault());
  EXPECT_EQ(KernelRun(async_kernel(kLoadTile + "mbarrier_wait [full], 0\n" + read_tile(252), {})).values<int>("out")[0],
            63);
}

TEST(InFlight, OnlyItsOwnMbarrierSettlesABuffer) {
  EXPECT_THAT(async_fault(kLoadTile + "mbarrier_wait [full + 8], 1\n" + read_tile(0)), HasSubstr("still filling"));
}

TEST(InFlight, AStageIsNotRefilledBeforeAnyoneHasSeenIt) {
  EXPECT_THAT(async_fault(kLoadTile + kLoadTile),
              AllOf(HasSubstr("writes shared address"), HasSubstr("still filling")));
  EXPECT_THAT(async_fault(kLoadTile + "mbarrier_wait [full], 0\n" + kLoadTile), IsNoFault());
}

TEST(InFlight, TheSourceOfAStoreMayBeReadButNotWritten) {
  const std::string stores =
      "bulk_store [tile], out, 64\n bulk_commit\n bulk_store [tile + 64], data, 64\n bulk_commit\n";
  EXPECT_THAT(async_fault(stores + read_tile(0)), IsNoFault());
  EXPECT_THAT(async_fault(stores + "bulk_wait 1\n store.shared.u32 [tile + 60], 1"), IsNoFault());
  EXPECT_THAT(async_fault(stores + "bulk_wait 1\n store.shared.u32 [tile + 64], 1"), HasSubstr("still reading"));
}

TEST(InFlight, AThreadsCopyIsReadOnlyAfterTheWaitForItsGroup) {
  const std::string copies =
      "copy_async [tile], data, 16, 16\n copy_commit\n copy_async [tile + 20], data, 4, 4\n copy_commit\n";
  EXPECT_THAT(async_fault(copies + read_tile(12)), HasSubstr("wait for its group"));
  EXPECT_THAT(async_fault(copies + "copy_wait 1\n" + read_tile(12)), IsNoFault());
  EXPECT_THAT(async_fault(copies + "copy_wait 1\n" + read_tile(20)), HasSubstr("still filling"));
  EXPECT_THAT(async_fault(copies + "copy_wait 1\n" + read_tile(24)), IsNoFault());
  EXPECT_THAT(async_fault(copies + "copy_commit\n copy_wait 1\n" + read_tile(20)), IsNoFault());
}

TEST(InFlight, OrAfterThePhaseAtWhichItsThreadArrived) {
  const std::string copy = "copy_async [tile], data, 16, 16\n copy_arrive [full]\n";
  EXPECT_THAT(async_fault(copy + read_tile(0)), HasSubstr("still filling"));
  EXPECT_THAT(async_fault(copy + "mbarrier_wait [full], 0\n" + read_tile(0)), IsNoFault());
}

TEST(InFlight, LanesMayFollowTheirCopiesToDifferentMbarriers) {
  EXPECT_THAT(async_fault(R"(own = mad.u32 %lane, 8, full
      at = mad.u32 %lane, 16, tile
      copy_async [at], data, 16, 16
      copy_arrive [own]
      mbarrier_wait [full + 8], 0
      )" + read_tile(16),
                          {2}),
              IsNoFault());
}

TEST(InFlight, AnEmptyCopyTouchesNothing) {
  EXPECT_THAT(
      async_fault(kLoadTile +
                  "other = add.u32 full, 8\n bulk_load [tile + 64], data, 0, other\n mbarrier_wait [full], 0\n" +
                  read_tile(64)),
      IsNoFault());
}

const std::string kProduct = R"(matrix_descriptor(both, tile, 16, 1024, 128)
    repeat i in 0..4 {
      sum[i] = mov.f32 1.0
    }
    wgmma_fence
    sum[0..4] = wgmma.f32.f16 both, both, 1, sum[0..4]
    wgmma_commit
    )";
const std::string kStoreSum = "store.global.f32 [out + %thread.x*4], sum[0]\n";

TEST(InFlight, AnAccumulatorIsReadOnlyAfterItsWait) {
  EXPECT_THAT(async_fault(kProduct + "wgmma_wait 1\n" + kStoreSum, {128}),
              AllOf(HasSubstr("an accumulator"), HasSubstr("in flight")));
  EXPECT_THAT(async_fault(kProduct + "wgmma_wait 0\n" + kStoreSum, {128}), IsNoFault());
}

TEST(InFlight, OnlyTheBytesThatAWgmmaReadsAreHeld) {
  const auto writes = [](int byte) {
    return async_fault(kProduct + fmt::format("store.shared.u32 [tile + {}], 0\n wgmma_wait 0\n", byte) + kStoreSum,
                       {128});
  };
  EXPECT_THAT(writes(28), AllOf(HasSubstr("wgmma"), HasSubstr("still reading")));
  EXPECT_THAT(writes(32), IsNoFault());
  // The swizzle takes the second row's first two chunks to each other's place, and the third row's further on.
  EXPECT_THAT(writes(2 * 128), IsNoFault());
  EXPECT_THAT(writes(2 * 128 + 32), HasSubstr("still reading"));
}

TEST(InFlight, AWgmmaDoesNotReadWhatIsBeingFilled) {
  const std::string load = "if cmp.eq.u32 %thread.x, 0 {\n" + kLoadTile + "}\n";
  EXPECT_THAT(async_fault(load + kProduct + "wgmma_wait 0\n" + kStoreSum, {128}), HasSubstr("still filling"));
}

TEST(Warpgroups, NeedFourWholeWarps) {
  EXPECT_THAT(async_fault(kProduct + "wgmma_wait 0\n" + kStoreSum, {96}), HasSubstr("no whole warpgroup"));
  EXPECT_THAT(async_fault("end if cmp.eq.u32 %warp, 3\n" + kProduct + "wgmma_wait 0\n" + kStoreSum, {128}),
              AllOf(HasSubstr("deadlock"), HasSubstr("the rest of its warpgroup")));
}

TEST(Mbarriers, ADeadlockSaysWhatThePhaseLacks) {
  EXPECT_THAT(
      async_fault("mbarrier_arrive [full], 1, 272\n bulk_load [tile], data, 256, full\n mbarrier_wait [full], 0"),
      AllOf(HasSubstr("deadlock"), HasSubstr("has all its arrivals and expects 16 more bytes")));
}

TEST(Mbarriers, RefuseWhatNoPhaseExpects) {
  EXPECT_THAT(async_fault("mbarrier_arrive [full], 2"), HasSubstr("1 arrival too many"));
  EXPECT_THAT(async_fault("mbarrier_arrive [tile]"), HasSubstr("nothing has initialised"));
  EXPECT_THAT(async_fault("mbarrier_arrive [full + 4]"), HasSubstr("misaligned"));
}

TEST(Mbarriers, AWaitWithAResultGivesUp) {
  const std::string body = "done = mbarrier_wait [full], 0\n x = select.u32 done, 1, 2\n store.global.u32 [out], x";
  EXPECT_EQ(KernelRun(async_kernel(body, {})).values<int>("out")[0], 2);
}

TEST(Mbarriers, OneLaneMayWaitForAnother) {
  EXPECT_THAT(
      async_fault("if cmp.eq.u32 %lane, 0 {\n mbarrier_wait [full], 0\n } else {\n mbarrier_arrive [full]\n }", {2}),
      IsNoFault());
}

TEST(BulkCopies, AreOfWholeAlignedChunksWithinTheirBuffers) {
  EXPECT_THAT(async_fault("bulk_store [tile], out, 24"), HasSubstr("not a multiple of 16"));
  EXPECT_THAT(async_fault("bulk_store [tile + 8], out, 16"), HasSubstr("misaligned"));
  EXPECT_THAT(async_fault("bulk_store [tile], out, 1024"), IsNoFault());
  EXPECT_THAT(async_fault("bulk_store [tile], out, 1040"), HasSubstr("'out'"));
}

TEST(Clusters, ABlockReadsItsNeighbourUntilThatEnds) {
  const std::string publish = "store.shared.u32 [tile], %cluster_rank\n cluster_arrive\n cluster_wait\n";
  const std::string read =
      "theirs = map_shared tile, 1\n x = load.shared.u32 [theirs]\n store.global.u32 [out + %block.x*4], x\n";
  const std::vector<int> out =
      KernelRun(async_kernel(publish + read + "cluster_arrive\n cluster_wait", {1, 4})).values<int>("out");
  EXPECT_THAT(std::vector(out.begin(), out.begin() + 4), Each(1));
  EXPECT_THAT(async_fault("end if cmp.eq.u32 %cluster_rank, 1\n" + publish + read, {1, 2}),
              HasSubstr("rank 1, which has ended"));
  EXPECT_THAT(async_fault("store.shared.u32 [tile + (1 << 24)], 1"), HasSubstr("outside the block's"));
  EXPECT_THAT(async_fault("x = map_shared tile, 2\n store.shared.u32 [x], 1", {1, 2}), HasSubstr("its cluster has 2"));
}

TEST(Clusters, AMappedAddressMeansTheSameInEveryBlock) {
  const std::vector<int> out = KernelRun(async_kernel(R"(own = map_shared tile, %cluster_rank
      store.shared.u32 [own], %cluster_rank
      other = xor.b32 %cluster_rank, 1
      theirs = map_shared tile, other
      store.shared.u32 [theirs + 4], own
      cluster_arrive
      cluster_wait
      handed = load.shared.u32 [tile + 4]
      x = load.shared.u32 [handed]
      store.global.u32 [out + %block.x*4], x
      cluster_arrive
      cluster_wait)",
                                                      {1, 2}))
                                   .values<int>("out");
  EXPECT_THAT(std::vector(out.begin(), out.begin() + 2), ::testing::ElementsAre(1, 0));
}

TEST(Clusters, AnotherBlocksBufferIsInFlightToo) {
  const std::string body = kLoadTile +
                           "cluster_arrive\n cluster_wait\n other = xor.b32 %cluster_rank, 1\n theirs = map_shared "
                           "tile, other\n store.shared.u32 [theirs], 1";
  EXPECT_THAT(async_fault(body, {1, 2}), AllOf(HasSubstr("of block"), HasSubstr("still filling")));
}

TEST(RegisterPools, ARoleWaitsForWhatAnotherGivesUpInSteps) {
  const auto run = [](int last) {
    KernelRun(async_kernel(fmt::format(R"(if cmp.eq.u32 %warp, 0 {{
          role "consumer", 104
          barrier
          end
        }}
        role "setup", 48
        role "producer", {}
        barrier)",
                                       last),
                           {64}));
  };
  EXPECT_NO_THROW(run(24));
  EXPECT_THAT(message_of<InputError>([&] { run(32); }), HasSubstr("a role asks for 104 registers"));
}

TEST(Clusters, ADeadlockNamesEveryBlock) {
  EXPECT_THAT(
      async_fault("if cmp.eq.u32 %cluster_rank, 0 {\n cluster_arrive\n cluster_wait\n } else {\n barrier 1, 64\n }",
                  {32, 2}),
      AllOf(HasSubstr("the rest of its cluster"), HasSubstr("block (1, 0, 0) waits at barrier 1")));
}

}  // namespace
}  // namespace gpusim::sim::testing
