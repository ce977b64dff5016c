// The budgets that a sweep tries, and its points.
#include "sim/analyse/sweep.hpp"

#include <gmock/gmock.h>

#include "sim/config/load.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

RunRequest request_on_h100(Input input) {
  return {std::make_shared<const Arch>(load_arch("h100")), make_workload(std::move(input))};
}

TEST(Sweeps, TryTheTopOfEachStep) {
  const std::vector<std::uint32_t> budgets = default_budgets(load_arch("h100"), timed_case("rare_path"), {});
  EXPECT_THAT(budgets, ElementsAre(255, 128, 80, 64, 48, 40, 32));
}

TEST(Sweeps, KeepPointsThatCannotLaunch) {
  std::vector<SweepPoint> points(2, {request_on_h100(timed_case("staging_plain_4"))});
  points[0].request.build.real_registers = RealRegisters{255};
  const Sweep swept = sweep(points, 1);
  EXPECT_THAT(swept.points[0].failure.value().text, HasSubstr("cannot launch"));
  EXPECT_EQ(swept.best, 1);
}

// The kernel loops as often as its buffer says and then raises the count, so a point that saw another's write is
// longer.
TEST(Sweeps, StartEveryPointFromTheSameMemory) {
  const RunRequest request = request_on_h100(from_isa(R"(
launch {
    grid 1
    block 1
    count: u32[1] = 5
}
kernel k(count: ptr) {
    n = load.global.u32 [count]
    more = add.u32 n, 100
    store.global.u32 [count], more
again:
    n = sub.u32 n, 1
    p = cmp.ne.u32 n, 0
    branch p, again
}
)"));
  std::vector<SweepPoint> points(4, {request});
  // The counts differ, since equal builds would share one run.
  for (int i = 0; i < 4; ++i) points[i].request.build.real_registers = RealRegisters{64 + i};
  const Sweep swept = sweep(points, 2);
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_EQ(swept.result(i).timing.wave_instructions, run(points[i].request).timing.wave_instructions);
    EXPECT_EQ(swept.points[i].request.buffers, nullptr);
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
