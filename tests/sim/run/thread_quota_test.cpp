// Which timed runs take two threads, and when they get them.
#include "sim/run/thread_quota.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <thread>

#include "isa/support/interruption.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

// A lease that would wait throws instead.
bool must_wait(ThreadQuota& quota, RunWeight weight) {
  const StopFlag stop = true;
  const StopScope scope(&stop);
  try {
    quota.lease(weight);
  } catch (const Interrupted&) {
    return true;
  }
  return false;
}

TEST(ThreadQuotas, GiveAHeavyRunTwoThreadsOrItsEvenShare) {
  EXPECT_EQ(ThreadQuota(1, 5).lease(RunWeight::Heavy)->threads(), 1);
  EXPECT_EQ(ThreadQuota(2, 5).lease(RunWeight::Light)->threads(), 1);
  EXPECT_EQ(ThreadQuota(2, 5).lease(RunWeight::Heavy)->threads(), 2);
  EXPECT_EQ(ThreadQuota(16, 5).lease(RunWeight::Light)->threads(), 3);
  EXPECT_EQ(ThreadQuota(16, 5).lease(RunWeight::Heavy)->threads(), 3);
}

TEST(ThreadQuotas, LetAHeavyRunHaveTwoThreadsToItself) {
  ThreadQuota quota(2, 5);
  auto held = quota.lease(RunWeight::Light);
  EXPECT_FALSE(must_wait(quota, RunWeight::Light));
  EXPECT_TRUE(must_wait(quota, RunWeight::Heavy));
  held.reset();
  held = quota.lease(RunWeight::Heavy);
  EXPECT_TRUE(must_wait(quota, RunWeight::Light));
  const std::jthread waiting([&] { quota.lease(RunWeight::Heavy); });
  held.reset();
}

// Each thread stores one word of `out`.
Input storing(int blocks, int out_words, int stack_words = 1) {
  return from_isa(fmt::format(R"(launch {{
        grid {0}
        block 256
        out: u32[{1}]
      }}
      kernel k(out: ptr) {{
        local array: u32[{2}]
        i = mad.u32 %block.x, 256, %thread.x
        j = rem.u32 i, {2}
        store.local.u32 [array + j*4], i
        x = load.local.u32 [array]
        store.global.u32 [out + i*4], x
      }})",
                              blocks, out_words, stack_words));
}

RunWeight weight_in(const Input& input, RunMode mode) {
  ThreadQuota quota(2, 2);
  std::vector<RunWeight> asked;
  const auto lease = [&](RunWeight weight) { return quota.lease(asked.emplace_back(weight)); };
  const Cycles leased =
      run_timed(input, {.arch = "h100", .simulate = {.mode = mode, .lease_threads = lease}}).timing.cycles;
  EXPECT_EQ(leased, run_timed(input, {.arch = "h100", .simulate = {.mode = mode}}).timing.cycles);
  EXPECT_EQ(asked.size(), 1);
  return asked.at(0);
}

TEST(RunWeights, GrowWithTheResidentWavesAndTheirStacks) {
  EXPECT_EQ(weight_in(storing(132, 1 << 20), RunMode::Full), RunWeight::Light);
  EXPECT_EQ(weight_in(storing(132, 1 << 20, 512), RunMode::Full), RunWeight::Heavy);
  EXPECT_EQ(weight_in(storing(1056, 1 << 20, 16), RunMode::Full), RunWeight::Heavy);
  EXPECT_EQ(weight_in(storing(1056, 1 << 20, 16), RunMode::Sampled), RunWeight::Light);
}

TEST(RunWeights, CountTheCopyOfWhatEveryBlockWrites) {
  EXPECT_EQ(weight_in(storing(132, 1 << 26), RunMode::Full), RunWeight::Heavy);
  EXPECT_EQ(weight_in(storing(132, 1 << 26), RunMode::Sampled), RunWeight::Light);
}

TEST(RunWeights, AreLightWhereASecondThreadWouldBeIdle) {
  EXPECT_EQ(weight_in(storing(11, 1 << 20, 8192), RunMode::Full), RunWeight::Light);
  EXPECT_EQ(weight_in(storing(12, 1 << 20, 8192), RunMode::Full), RunWeight::Heavy);
}

}  // namespace
}  // namespace gpusim::sim::testing
