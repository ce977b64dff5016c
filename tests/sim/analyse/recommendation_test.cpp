// The choice among a sweep's points, on results that are made up for it.
#include "sim/analyse/recommendation.hpp"

#include <gmock/gmock.h>

#include "sim/config/load.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Row {
  std::optional<std::uint32_t> budget;
  int vgprs;
  std::uint32_t spilled;
  std::uint64_t cycles;
};

// The first row is the baseline. Blocks have 128 threads, so 128, 96, 80, 72 and 64 registers are the tops of steps.
Recommendation recommend_among(const std::vector<Row>& rows, std::uint32_t blocks = 100'000) {
  static const Arch kArch = load_arch("h100");
  Sweep sweep;
  for (const Row& row : rows) {
    SweepPoint& point = sweep.points.emplace_back();
    point.request.build.compile.max_regs = row.budget;
    Result& result = point.result.emplace();
    result.build.compiled.program.allocated = isa::AllocationStamp{"h100", 32, row.budget.value_or(255)};
    result.build.compiled.summary.scratch_bytes = result.build.compiled.summary.spill_store_bytes = row.spilled;
    result.build.usage = {.block_threads = 128, .vgprs = row.vgprs};
    result.build.occupancy = isa::occupancy(kArch.target, result.build.usage);
    result.timing.grid = {blocks};
    result.timing.cycles = Cycles{row.cycles};
    if (row.cycles < rows[sweep.best].cycles) sweep.best = sweep.points.size() - 1;
  }
  return recommend(kArch, sweep);
}

TEST(Recommendations, KeepTheUncappedBuildUnlessAnotherIsOverTwoPercentFaster) {
  const Recommendation tie = recommend_among({{{}, 120, 0, 1019}, {64, 64, 200, 1000}});
  EXPECT_EQ(tie.action, Action::Keep);
  EXPECT_EQ(tie.point, 0);
  EXPECT_EQ(tie.cap, std::nullopt);
  EXPECT_THAT(tie.ties, ElementsAre(1));
  EXPECT_THAT(tie.rivals, IsEmpty());

  const Recommendation win = recommend_among({{{}, 120, 0, 1021}, {64, 64, 200, 1000}});
  EXPECT_EQ(win.action, Action::Use);
  EXPECT_EQ(win.point, 1);
  EXPECT_EQ(win.cap, 64);
  EXPECT_FALSE(win.cap_only_pins);
  EXPECT_THAT(win.rivals, ElementsAre(0));
}

TEST(Recommendations, OfferACapThatPinsTheOccupancyOnlyToAGridThatFillsTheGpu) {
  const std::vector<Row> rows{{{}, 120, 0, 1000}, {128, 122, 0, 1000}, {64, 64, 200, 2000}};
  const Recommendation large = recommend_among(rows);
  EXPECT_EQ(large.action, Action::Keep);
  EXPECT_EQ(large.cap, 128);
  EXPECT_TRUE(large.cap_only_pins);
  EXPECT_EQ(recommend_among(rows, 10).cap, std::nullopt);
}

TEST(Recommendations, LoosenABudgetThatHoldsTheKernelBack) {
  const Recommendation loose = recommend_among({{{}, 56, 0, 1330}, {255, 96, 0, 1000}});
  EXPECT_EQ(loose.action, Action::Loosen);
  EXPECT_EQ(loose.cap, 255);
}

TEST(Recommendations, NameASaferTieAndTheNearestLoserWithMoreWaves) {
  const Recommendation chosen = recommend_among(
      {{{}, 120, 0, 2000}, {96, 96, 0, 1010}, {80, 80, 16, 1000}, {72, 72, 64, 3000}, {64, 64, 90, 1500}});
  EXPECT_EQ(chosen.point, 2);
  EXPECT_EQ(chosen.safer_tie, 1);
  EXPECT_THAT(chosen.rivals, ElementsAre(0, 3));
}

}  // namespace
}  // namespace gpusim::sim::testing
