#include "sim/driver/launch_class.hpp"

#include <gmock/gmock.h>

namespace gpusim::sim {
namespace {

LaunchWork work_of(std::uint64_t blocks, std::uint64_t instructions_each = 1000) {
  return {.blocks = blocks,
          .sms = 100,
          .block_threads = 256,
          .waves_per_block = 8,
          .blocks_per_sm = 8,
          .executed = {blocks * instructions_each, instructions_each / 8, blocks * 10, blocks * 10}};
}

// The sum of what the class gives for each launch.
template <class Time>
double run_launches(LaunchClass& alike, int count, const Time& time_of) {
  double sum = 0;
  for (int launch = 0; launch < count; ++launch) {
    const bool is_timed = alike.wants_timing();
    if (is_timed) alike.add_timed(alike.first(), time_of(launch));
    sum += is_timed ? time_of(launch) : alike.add_estimated(alike.first());
  }
  return sum;
}

TEST(LaunchClass, EqualLaunchesAreSeldomTimed) {
  LaunchClass alike(work_of(5000), 0);
  EXPECT_DOUBLE_EQ(run_launches(alike, 10'000, [](int) { return 2.0; }), 20'000);
  EXPECT_EQ(alike.timed(), 6);
}

TEST(LaunchClass, LaunchesThatVaryAreTimedUntilTheirMeanIsKnown) {
  for (const int period : {2, 3, 4, 8}) {
    LaunchClass alike(work_of(5000), 0);
    const double sum = run_launches(alike, 9600, [&](int launch) { return launch % period == 0 ? 13.0 : 10.0; });
    EXPECT_NEAR(sum / (9600 * (10 + 3.0 / period)), 1, 0.04) << period;
    EXPECT_LT(alike.timed(), 100);
  }
}

TEST(LaunchClass, ALongLaunchIsNotTimedTwiceInARow) {
  for (const std::uint64_t each : {9'999, 10'000}) {
    LaunchClass alike(work_of(5000, each), 0);
    alike.add_timed(alike.first(), 1);
    EXPECT_EQ(alike.wants_timing(), each < 10'000);
  }
}

TEST(LaunchClass, TimeGrowsWithTheGridOnlyOnceBlocksWaitTheirTurn) {
  LaunchClass small(work_of(50), 0), large(work_of(5000), 5);
  small.add_timed(small.first(), 10);
  large.add_timed(large.first(), 10);
  EXPECT_DOUBLE_EQ(small.add_estimated(work_of(55)), 10);
  EXPECT_NEAR(small.add_estimated(work_of(50, 1104)), 11.04, 0.01);
  EXPECT_NEAR(large.add_estimated(work_of(5500)), 10.5, 0.01);
}

TEST(LaunchClass, AStepInTheTimeStartsAnother) {
  EXPECT_LT(distance_between(work_of(790), work_of(800)), 1);
  EXPECT_GE(distance_between(work_of(800), work_of(801)), 1);
  std::vector changed(5, work_of(800));
  changed[0].share_in_cache = 0.5;
  changed[1].executed.requests *= 2;
  changed[2].executed.bank_passes *= 2;
  changed[3].executed.longest_wave *= 2;
  changed[4].block_threads = 250;
  for (const LaunchWork& work : changed) EXPECT_GE(distance_between(work_of(800), work), 1);
}

}  // namespace
}  // namespace gpusim::sim
