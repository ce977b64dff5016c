// Sinking, rematerialization and scheduling: a few lines before each pass, and the code after it.
#include "isa/schedule/schedule.hpp"

#include <gmock/gmock.h>

#include "isa/schedule/limits.hpp"
#include "isa/schedule/rematerialize.hpp"
#include "isa/schedule/sink.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

ScheduleLimits with_vectors(int vectors) {
  ScheduleLimits limits;
  limits.registers[index_of(Bank::Vector)] = vectors;
  return limits;
}

TEST(Sink, MovesArithmeticToItsUseButNotIntoALoop) {
  Snapshot s = after("banks", R"(
      x = load.shared.u32 [0]
      for_loop = mul.u32 x, 3
      for_end = mul.u32 x, 5
      loop {
          flag = load.shared.volatile.u32 [for_loop]
          break if cmp.eq.u32 flag, 1
      }
      store.shared.u32 [x], for_end)");
  sink_values(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      x = load.shared.u32 [0]
      for_loop = mul.u32 x, 3
  L1:
      flag = load.shared.volatile.u32 [for_loop]
      t = cmp.eq.u32 flag, 1
      branch t, L3
      jump L1
  L3:
      for_end = mul.u32 x, 5
      store.shared.u32 [x], for_end
      end)"));
}

TEST(Rematerialize, RepeatsAnAddressOnlyWhereTheLimitIsPassed) {
  Snapshot s = after("sink", R"(
      at = shl.b32 %lane, 2
      loop {
          flag = load.shared.volatile.u32 [0]
          break if cmp.eq.u32 flag, 1
      }
      store.shared.u32 [at], 0)",
                     guarded_gpu(), {.overrides = {.switches = {{"sinking", false}}}});
  const Liveness liveness = compute_liveness(s.function(), any_value);
  EXPECT_FALSE(rematerialize(s.function(), liveness, [](BlockId) { return 0; }));
  EXPECT_TRUE(rematerialize(s.function(), liveness, [](BlockId block) { return block == BlockId{1} ? 1 : 0; }));
  EXPECT_EQ(s.code(), lines(R"(
  L1:
      flag = load.shared.volatile.u32 [0]
      t = cmp.eq.u32 flag, 1
      branch t, L3
      jump L1
  L3:
      t2 = mov.b32 %lane
      at = shl.b32 t2, 2
      store.shared.u32 [at], 0
      end)"));
}

TEST(Limits, AreTheOccupancyStepOrAGivenCap) {
  const auto vectors = [](const Budget& budget, int peak) {
    return choose_limits(guarded_gpu(), {}, budget, peak).registers[index_of(Bank::Vector)];
  };
  // Eight waves fit with 32 registers each and six with 40. The scheduler leaves two registers to tuples.
  EXPECT_EQ(vectors({.vectors = 128}, 32), 30);
  EXPECT_EQ(vectors({.vectors = 128}, 33), 38);
  EXPECT_EQ(vectors({.vectors = 64, .is_given = true}, 10), 62);
}

constexpr std::string_view kChainOfLoads = R"(
    a = load.global.u32 [0]
    x = mul.u32 a, a
    b = load.global.u32 [4]
    y = xor.b32 x, b
    c = load.global.u32 [8]
    z = mul.u32 y, c
    store.shared.u32 [0], z)";

TEST(Schedule, HoistsLoadsAsFarAsRegistersAllow) {
  const Mechanisms mechanisms;
  Snapshot roomy = after("sink", kChainOfLoads);
  Snapshot tight = roomy;
  Scheduler(roomy.function(), guarded_gpu(), mechanisms, {.vectors = 8}).apply(with_vectors(3));
  EXPECT_EQ(roomy.code(), lines(R"(
      a = load.global.u32 [0]
      b = load.global.u32 [4]
      c = load.global.u32 [8]
      x = mul.u32 a, a
      y = xor.b32 x, b
      z = mul.u32 y, c
      store.shared.u32 [0], z
      end)"));
  Scheduler(tight.function(), guarded_gpu(), mechanisms, {.vectors = 8}).apply(with_vectors(2));
  EXPECT_EQ(tight.code(), lines(R"(
      a = load.global.u32 [0]
      b = load.global.u32 [4]
      x = mul.u32 a, a
      y = xor.b32 x, b
      c = load.global.u32 [8]
      z = mul.u32 y, c
      store.shared.u32 [0], z
      end)"));
}

TEST(Schedule, ALoadPassesOnlyAStoreThatCannotAliasIt) {
  Snapshot s = after("sink", R"(
      x = load.global.u32 [8]
      store.global.u32 [0], x
      same = load.global.u32 [0]
      other = load.global.u32 [4]
      store.shared.u32 [same], other)");
  const Mechanisms mechanisms;
  Scheduler(s.function(), guarded_gpu(), mechanisms, {.vectors = 8}).apply(with_vectors(8));
  EXPECT_EQ(s.code(), lines(R"(
      x = load.global.u32 [8]
      other = load.global.u32 [4]
      store.global.u32 [0], x
      same = load.global.u32 [0]
      store.shared.u32 [same], other
      end)"));
}

TEST(Schedule, LeavesSourceOrderToLowerThePressure) {
  Snapshot s = after("sink", R"(
      a = load.global.u32 [0]
      b = load.global.u32 [4]
      c = load.global.u32 [8]
      store.shared.u32 [0], a
      store.shared.u32 [4], b
      store.shared.u32 [8], c)");
  const Mechanisms mechanisms;
  Scheduler scheduler(s.function(), guarded_gpu(), mechanisms, {.vectors = 1});
  EXPECT_EQ(scheduler.least_peak(kEntryBlock), 1);
  scheduler.apply(with_vectors(1));
  EXPECT_EQ(s.code(), lines(R"(
      a = load.global.u32 [0]
      store.shared.u32 [0], a
      b = load.global.u32 [4]
      store.shared.u32 [4], b
      c = load.global.u32 [8]
      store.shared.u32 [8], c
      end)"));
}

}  // namespace
}  // namespace gpusim::isa::testing
