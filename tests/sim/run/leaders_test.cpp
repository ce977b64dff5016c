// The choice of the blocks that are timed, from the work that a census has found.
#include "sim/run/leaders.hpp"

#include <gmock/gmock.h>

#include <random>

namespace gpusim::sim {
namespace {

constexpr std::uint64_t kBlocks = 2048;

// Blocks of `least` instructions and up to six times as many, each measure of them uneven in a way of its own.
Census uneven_census(unsigned seed, float least) {
  std::mt19937 random(seed);
  const auto length = [&] { return least * (1 + static_cast<float>(random() % 1000) / 200); };
  Census census;
  census.trace = AccessTrace(1);
  while (census.work.size() < kBlocks) census.work.push_back({length(), length(), length(), length()});
  return census;
}

std::vector<std::uint64_t> leaders_of(const Census& census, bool spills) {
  const std::optional<GpuPlan> plan = plan_leaders({.sms = 132, .blocks_per_sm = 3}, census, kBlocks, spills);
  return plan ? plan->blocks : std::vector<std::uint64_t>();
}

TEST(Leaders, FurtherDrawsServeOnlyLongBlocksThatTheFirstHaveFailed) {
  int rescued = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Census long_blocks = uneven_census(seed, 8192), short_blocks = uneven_census(seed, 64);
    const std::vector<std::uint64_t> first = leaders_of(long_blocks, true), all = leaders_of(long_blocks, false);
    EXPECT_EQ(leaders_of(short_blocks, false), first) << seed;
    EXPECT_TRUE(first.empty() || all == first) << seed;
    rescued += all != first ? 1 : 0;
  }
  EXPECT_GT(rescued, 0);
}

}  // namespace
}  // namespace gpusim::sim
