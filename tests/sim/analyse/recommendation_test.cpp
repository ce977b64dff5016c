// The choice among a sweep's points, on results that are made up for it.
#include "sim/analyse/recommendation.hpp"

#include <gmock/gmock.h>

#include "sim/analyse/gain_range.hpp"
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
Sweep sweep_of(const std::vector<Row>& rows, std::uint32_t blocks = 100'000, bool is_ptx = false) {
  static const Arch kArch = load_arch("h100");
  const auto workload = std::make_shared<Workload>();
  if (is_ptx) workload->input.vendor.units.emplace_back();
  Sweep sweep;
  for (const Row& row : rows) {
    SweepPoint& point = sweep.points.emplace_back();
    point.request.workload = workload;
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
  return sweep;
}

Recommendation recommend_among(const std::vector<Row>& rows, std::uint32_t blocks = 100'000, bool is_ptx = false) {
  return recommend(load_arch("h100"), sweep_of(rows, blocks, is_ptx));
}

// Of a real speed-up over the predicted one.
GainRange factors(std::uint32_t spilled, bool is_ptx = false) {
  const GainRange of_two = likely_gain(sweep_of({{{}, 120, 0, 2000}, {64, 64, spilled, 1000}}, 1, is_ptx), 1).value();
  return {of_two.low / 2, of_two.high / 2};
}

// What today's build must take for a build of 1000 cycles to gain just clearly.
std::uint64_t least_clear(std::uint32_t spilled) { return static_cast<std::uint64_t>(1000 / factors(spilled).low) + 1; }

TEST(GainRanges, AreWiderWhereTheAllocatorStandsInForAnotherCompiler) {
  for (const std::uint32_t spilled : {0, 200}) {
    const GainRange exact = factors(spilled), imitated = factors(spilled, true);
    EXPECT_LT(exact.low, 1);
    EXPECT_GT(exact.high, 1);
    EXPECT_GT(imitated.high / imitated.low, exact.high / exact.low);
  }
}

TEST(GainRanges, AreGivenOnlyToBuildsThatMayGain) {
  Sweep sweep = sweep_of({{{}, 120, 0, 1000}, {96, 96, 0, 1100}, {80, 80, 0, 1120}, {72, 72, 0, 500}});
  EXPECT_FALSE(likely_gain(sweep, 0));
  EXPECT_TRUE(likely_gain(sweep, 1));
  EXPECT_FALSE(likely_gain(sweep, 2));
  EXPECT_DOUBLE_EQ(likely_gain(sweep, 3).value().low, 2 * factors(0).low);
  sweep.points[3].constants["TILE"] = "8";
  EXPECT_FALSE(likely_gain(sweep, 3));
}

TEST(Recommendations, KeepTheUncappedBuildUnlessAnotherIsClearlyFaster) {
  const Recommendation tie = recommend_among({{{}, 120, 0, 1019}, {64, 64, 200, 1000}});
  EXPECT_EQ(tie.action, Action::Keep);
  EXPECT_EQ(tie.point, 0);
  EXPECT_EQ(tie.cap, std::nullopt);
  EXPECT_THAT(tie.ties, ElementsAre(1));
  EXPECT_THAT(tie.rivals, IsEmpty());

  EXPECT_EQ(tie.challenger, std::nullopt);

  const Recommendation close = recommend_among({{{}, 120, 0, least_clear(200) - 2}, {64, 64, 200, 1000}});
  EXPECT_EQ(close.action, Action::Keep);
  EXPECT_EQ(close.cap, std::nullopt);
  EXPECT_EQ(close.challenger, 1);
  EXPECT_THAT(close.ties, IsEmpty());

  const Recommendation win = recommend_among({{{}, 120, 0, least_clear(200)}, {64, 64, 200, 1000}});
  EXPECT_EQ(win.challenger, std::nullopt);
  EXPECT_EQ(win.action, Action::Use);
  EXPECT_EQ(win.point, 1);
  EXPECT_EQ(win.cap, 64);
  EXPECT_FALSE(win.cap_only_pins);
  EXPECT_THAT(win.rivals, ElementsAre(0));
}

TEST(Recommendations, PreferASureGainToALargerOneThatMayNotBeThere) {
  const auto today = static_cast<std::uint64_t>(1000 / factors(200, true).low) - 1;
  const std::vector<Row> rows{{{}, 120, 0, today}, {96, 96, 0, 1025}, {64, 64, 200, 1000}};
  const Recommendation chosen = recommend_among(rows, 100'000, true);
  EXPECT_EQ(chosen.point, 1);
  EXPECT_EQ(chosen.challenger, 2);
  EXPECT_THAT(chosen.rivals, ElementsAre(0));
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
