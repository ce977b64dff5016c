// Which budgets a sweep stops timing.
#include "sim/analyse/early_stop.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/analyse/recommendation.hpp"
#include "sim/config/load.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

// The first `busy_blocks` start with a loop over 100 live values, which any tight budget spills. Then all blocks follow
// a chain of loads, whose latency more waves hide.
Input spills_then_waits(int blocks, int busy_blocks, int rounds, int loads) {
  return from_isa(fmt::format("const BLOCKS = {}\nconst BUSY = {}\nconst ROUNDS = {}\nconst LOADS = {}\n", blocks,
                              busy_blocks, rounds, loads) +
                  R"(
launch {
    grid BLOCKS
    block 128
    table: u32[1 << 18], init = random, seed = 1, min = 0, max = 4095
    out: f32[BLOCKS * 128]
}
kernel k(table: ptr, out: ptr) {
    i = mad.u32 %block.x, %block_size.x, %thread.x
    sum = cvt.f32.u32 i
    busy = cmp.lt.u32 %block.x, BUSY
    if busy {
        repeat k in 0..100 {
            hot[k] = add.f32 sum, k
        }
        for turn in 0..ROUNDS nounroll {
            repeat k in 0..100 {
                hot[k] = mad.f32 hot[k], 0.5, hot[(k + 1) % 100]
            }
        }
        repeat k in 0..100 {
            sum = add.f32 sum, hot[k]
        }
    }
    row = shr.u32 i, 5
    for turn in 0..LOADS nounroll {
        row = and.b32 row, 4095
        next = load.global.u32 [table + row*256]
        row = add.u32 next, turn
    }
    end = cvt.f32.u32 row
    sum = add.f32 sum, end
    store.global.f32 [out + i*4], sum
}
)");
}

// Today's build comes first.
Sweep sweep_on_h100(Input input, const std::vector<std::uint32_t>& budgets, unsigned threads, Losers losers) {
  std::vector<SweepPoint> points(1 + budgets.size(),
                                 {{std::make_shared<const Arch>(load_arch("h100")), make_workload(std::move(input))}});
  for (std::size_t i = 0; i < budgets.size(); ++i) points[i + 1].request.build.compile.max_regs = budgets[i];
  return sweep(std::move(points), threads, {}, losers);
}

TEST(EarlyStop, LeavesTheFirstLoserAndEstimatesTheRest) {
  const Input input = spills_then_waits(1056, 1056, 6, 8);
  const std::vector<std::uint32_t> budgets{64, 48, 32};
  const Sweep whole = sweep_on_h100(input, budgets, 2, Losers::TimeToTheEnd);
  const Sweep alone = sweep_on_h100(input, budgets, 1, Losers::Stop);
  const Sweep together = sweep_on_h100(input, budgets, 4, Losers::Stop);
  ASSERT_LT(whole.speedup(1, 0), 0.5);
  for (std::size_t point = 0; point < whole.points.size(); ++point) {
    const Timing& timing = alone.result(point).timing;
    const Cycles exact = whole.result(point).timing.cycles;
    EXPECT_FALSE(whole.points[point].is_stopped());
    EXPECT_EQ(together.result(point).timing.cycles, timing.cycles);
    ASSERT_EQ(alone.points[point].is_stopped(), point >= 2);
    if (point < 2) {
      EXPECT_EQ(timing.cycles, exact);
    } else {
      EXPECT_LT(timing.stopped_after.value(), exact / 2);
      EXPECT_LT(alone.speedup(point, 0), 0.5);
      EXPECT_LT(timing.cycles, exact * 2);
    }
  }
  const Arch& arch = *whole.points[0].request.arch;
  EXPECT_EQ(recommend(arch, alone).rivals, recommend(arch, whole).rivals);
}

TEST(EarlyStop, LeavesShortLaunches) {
  const Sweep swept = sweep_on_h100(spills_then_waits(132, 132, 6, 8), {64, 32}, 1, Losers::Stop);
  EXPECT_LT(swept.speedup(1, 0), 0.8);
  EXPECT_FALSE(swept.points[2].is_stopped());
}

// The budget must win, after a start at which it falls far behind.
void expect_a_comeback(const Input& input, std::uint32_t budget) {
  const Arch arch = load_arch("h100");
  const std::uint64_t blocks = input.launch.grid.value().count();
  Yardstick todays;
  todays.timing =
      run_timed(input, {.arch = "h100", .simulate = {.cutoff = recording_into(todays.history, blocks)}}).timing;
  ASSERT_EQ(todays.timing.mode, RunMode::Sampled);
  RunHistory own;
  const Result whole = run_timed(input, {"h100", {}, budget, {.cutoff = recording_into(own, blocks)}});
  ASSERT_LT(whole.timing.cycles, todays.timing.cycles);
  const WorkDone end = own.work.back();
  const WorkDone early =
      *std::ranges::find_if(own.work, [&](const WorkDone& work) { return work.wave_cycles > end.wave_cycles / 6; });
  const double projected = whole.timing.cycles.real() * (early.wave_cycles / end.wave_cycles) /
                           (early.kernel_issue_cycles / end.kernel_issue_cycles);
  ASSERT_GT(projected, 1.25 * todays.timing.cycles.real());

  const Cutoff cutoff = stopping_once_lost(arch, whole.build.occupancy.waves_per_sm, [&] { return &todays; });
  EXPECT_EQ(run_timed(input, {"h100", {}, budget, {.cutoff = cutoff}}).timing.cycles, whole.timing.cycles);
}

TEST(EarlyStop, SparesAWinnerWhoseBlocksStartSlowly) { expect_a_comeback(spills_then_waits(2112, 2112, 3, 240), 64); }

TEST(EarlyStop, SparesAWinnerWhoseFirstBlocksAreSlow) { expect_a_comeback(spills_then_waits(4224, 528, 8, 100), 32); }

}  // namespace
}  // namespace gpusim::sim::testing
