// Register allocation: a few lines before each step, and the code after it.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "isa/alloc/assign.hpp"
#include "isa/alloc/coalesce.hpp"
#include "isa/alloc/leave_ssa.hpp"
#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/parallel_copy.hpp"
#include "isa/alloc/separate_tuples.hpp"
#include "isa/alloc/slots.hpp"
#include "isa/alloc/spill.hpp"
#include "isa/compile.hpp"
#include "isa/options/budget.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

// So that the allocator sees the instructions as they are written.
CompileOptions in_order(CompileOptions options = {}) {
  options.overrides.schedule = SchedulePolicy::Source;
  options.overrides.switches["sinking"] = false;
  options.overrides.switches["fusion"] = false;
  return options;
}

template <class Step>
auto run_step(const Step& step, Function& function, const Stage& stage) {
  BankAnalyses analyses(function, stage.bank);
  return step(function, stage, analyses);
}

Stage vector_stage(int limit) {
  return {.limit = limit, .preferred = limit, .max_alignment = 4, .mechanisms = {.early_reloads = false}};
}

TEST(LeaveSsa, SwappedPhisGoThroughTemporaries) {
  Snapshot s = after("schedule", R"(
      {a, b} = load.shared.u32 [0]
      loop {
          old = mov.u32 a
          a = mov.u32 b
          b = mov.u32 old
          break if cmp.eq.u32 a, 0
      })",
                     guarded_gpu(), in_order());
  leave_ssa(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      {a, b} = load.shared.u32 [0]
      a2 = mov.b32 a
      b2 = mov.b32 b
  L1:
      a3 = mov.b32 a2
      b3 = mov.b32 b2
      t = cmp.eq.u32 b3, 0
      branch t, L3
      a2 = mov.b32 b3
      b2 = mov.b32 a3
      jump L1
  L3:
      end)"));
}

TEST(LeaveSsa, AGuardedResultStartsAsWhatItKeeps) {
  Snapshot s = after("schedule", R"(
      x = mov.u32 %lane
      p = cmp.eq.u32 x, 0
      @p x = add.u32 x, 7
      store.shared.u32 [0], x)",
                     guarded_gpu(), in_order());
  leave_ssa(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      x = mov.u32 %lane
      p = cmp.eq.u32 x, 0
      x2 = mov.b32 x
      @p x2 = add.u32 x2, 7  # else x2
      store.shared.u32 [0], x2
      end)"));
}

TEST(Coalesce, RemovesTheCopiesOfALoopsCounter) {
  Snapshot s = after("vectors", R"(
      i = mov.u32 %lane
      loop {
          i = add.u32 i, 1
          break if cmp.gt.u32 i, 99
      })",
                     guarded_gpu(), in_order());
  EXPECT_EQ(s.code(), lines(R"(
      i = mov.u32 %lane
      i2 = mov.b32 i
  L1:
      i3 = add.u32 i2, 1
      p0 = cmp.gt.u32 i3, 99
      branch p0, L3
      i2 = mov.b32 i3
      jump L1
  L3:
      end)"));
  BankAnalyses analyses(s.function(), Bank::Vector);
  coalesce(s.function(), analyses);
  EXPECT_EQ(s.code(), lines(R"(
      i = mov.u32 %lane
  L1:
      i = add.u32 i, 1
      p0 = cmp.gt.u32 i, 99
      branch p0, L3
      jump L1
  L3:
      end)"));
}

TEST(Coalesce, LeavesTheAnalysesOfTheNewCode) {
  Snapshot s = after("vectors", R"(
      i = mov.u32 %lane
      sum = mov.u32 %thread.y
      loop {
          sum = mad.u32 i, i, sum
          i = add.u32 i, 1
          break if cmp.gt.u32 i, 99
      }
      store.shared.u32 [i], sum)",
                     guarded_gpu(), in_order());
  BankAnalyses kept(s.function(), Bank::Vector);
  const std::size_t before = kept.occurrences().outlines().size();
  coalesce(s.function(), kept);
  BankAnalyses fresh(s.function(), Bank::Vector);
  EXPECT_LT(kept.occurrences().outlines().size(), before);
  EXPECT_TRUE(std::ranges::equal(kept.occurrences().outlines(), fresh.occurrences().outlines(), {}, &Outline::opcode,
                                 &Outline::opcode));
  EXPECT_TRUE(std::ranges::equal(kept.occurrences().all(), fresh.occurrences().all(),
                                 [](Occurrence a, Occurrence b) { return a.point == b.point && a.value == b.value; }));
  EXPECT_TRUE(std::ranges::equal(kept.pressure().all(), fresh.pressure().all()));
}

TEST(Tuples, AreSeparatedByCopiesWhereTheyDisagree) {
  Snapshot s = after("vectors", R"(
      {a, b} = load.shared.u32 [0]
      store.shared.u32 [8], {a, b}
      store.shared.u32 [16], {b, a})",
                     guarded_gpu(), in_order());
  run_step(separate_tuples, s.function(), vector_stage(8));
  EXPECT_EQ(s.code(), lines(R"(
      {a, b} = load.shared.u32 [0]
      store.shared.u32 [8], {a, b}
      b2 = mov.b32 b
      a2 = mov.b32 a
      store.shared.u32 [16], {b2, a2}
      end)"));
}

TEST(Lifetimes, RunFromAWriteToTheLastRead) {
  const Function function = after("vectors", R"(
      a = load.shared.u32 [0]
      b = add.u32 a, a
      store.shared.u32 [0], b)")
                                .function();
  const Lifetimes lifetimes = compute_lifetimes(function, any_value);
  const Lifetime& a = lifetimes.of[value_named(function, "a")];
  const Lifetime& b = lifetimes.of[value_named(function, "b")];
  EXPECT_THAT(a, ElementsAre(FieldsAre(1, 3)));
  EXPECT_THAT(b, ElementsAre(FieldsAre(3, 5)));
  EXPECT_FALSE(overlap(a, b));
}

TEST(Lifetimes, SpansThatTouchBecomeOne) {
  Lifetime lifetime{{1, 3}, {5, 7}, {11, 13}};
  absorb(lifetime, {{3, 5}, {8, 11}});
  EXPECT_THAT(lifetime, ElementsAre(FieldsAre(1, 7), FieldsAre(8, 13)));
}

TEST(Lifetimes, AGrowingOneKeepsEverySpanInWhateverOrderTheyCome) {
  constexpr Point kSpans = 101;
  GrowingLifetime grown;
  for (Point i = 0; i < kSpans; ++i) {
    const Point from = 2 * (i * 37 % kSpans);
    GrowingLifetime added(Lifetime{{from, from + 1}});
    ASSERT_FALSE(grown.overlaps(added));
    grown.absorb(added);
    EXPECT_TRUE(added.empty());
  }
  for (Point point = 0; point < 2 * kSpans; ++point)
    EXPECT_EQ(grown.overlaps(Lifetime{{point, point + 1}}), point % 2 == 0) << point;
}

constexpr std::string_view kThreeLive = R"(
    far = load.shared.u32 [0]
    near = load.shared.u32 [4]
    third = load.shared.u32 [8]
    store.shared.u32 [third], near
    store.shared.u32 [0], far)";

TEST(Spill, NothingAtTheLimitAndTheFurthestUseOneBelow) {
  Snapshot s = after("coalesce", kThreeLive, guarded_gpu(), in_order());
  const std::string before = s.code();
  run_step(spill, s.function(), vector_stage(3));
  EXPECT_EQ(s.code(), before);
  run_step(spill, s.function(), vector_stage(2));
  EXPECT_EQ(s.code(), lines(R"(
      far = load.shared.u32 [0]
      far2@slot = mov.b32 far
      near = load.shared.u32 [4]
      third = load.shared.u32 [8]
      store.shared.u32 [third], near
      far3 = mov.b32 far2@slot
      store.shared.u32 [0], far3
      end)"));
}

TEST(Spill, RematerializesWhatNeedsNoOperand) {
  Snapshot s = after("coalesce", R"(
      lane = mov.u32 %lane
      a = load.shared.u32 [lane]
      b = load.shared.u32 [4]
      store.shared.u32 [a], b
      store.shared.u32 [0], lane)",
                     guarded_gpu(), in_order());
  run_step(spill, s.function(), vector_stage(2));
  EXPECT_THAT(s.function().spills, ElementsAre(Field(&SpilledValue::route, SpillRoute::Recomputed)));
  EXPECT_EQ(s.code(), lines(R"(
      lane = mov.u32 %lane
      a = load.shared.u32 [lane]
      b = load.shared.u32 [4]
      store.shared.u32 [a], b
      lane2 = mov.u32 %lane
      store.shared.u32 [0], lane2
      end)"));
}

TEST(Spill, KeepsItsCodeOutOfALoopThatDoesNotReadTheValue) {
  Snapshot s = after("coalesce", R"(
      outside = load.shared.u32 [0]
      inside = load.shared.u32 [4]
      loop {
          flag = load.shared.volatile.u32 [8]
          break if cmp.eq.u32 flag, inside
      }
      store.shared.u32 [0], outside)",
                     guarded_gpu(), in_order());
  run_step(spill, s.function(), vector_stage(2));
  EXPECT_EQ(s.code(), lines(R"(
      outside = load.shared.u32 [0]
      outside2@slot = mov.b32 outside
      inside = load.shared.u32 [4]
  L1:
      flag = load.shared.volatile.u32 [8]
      p0 = cmp.eq.u32 flag, inside
      branch p0, L3
      jump L1
  L3:
      outside3 = mov.b32 outside2@slot
      store.shared.u32 [0], outside3
      end)"));
}

Stage whole_range_stage(int limit) {
  Stage stage = vector_stage(limit);
  stage.mechanisms.splitting = false;
  return stage;
}

TEST(Spill, AWholeRangeIsStoredAtEachWriteEvenWherePressureIsLow) {
  Snapshot s = after("coalesce", R"(
      sum = load.shared.u32 [0]
      loop {
          sum = add.u32 sum, 1
          barrier
          barrier
          barrier
          flag = load.shared.volatile.u32 [8]
          break if cmp.eq.u32 flag, 0
      }
      a = load.shared.u32 [4]
      b = load.shared.u32 [12]
      barrier
      store.shared.u32 [a], b
      store.shared.u32 [0], sum)",
                     guarded_gpu(), in_order());
  Snapshot split = s;
  run_step(spill, s.function(), whole_range_stage(2));
  run_step(spill, split.function(), vector_stage(2));
  EXPECT_THAT(s.function().spills, ElementsAre(Field(&SpilledValue::loop_depth, 1)));
  EXPECT_THAT(split.function().spills, ElementsAre(Field(&SpilledValue::loop_depth, 0)));
}

TEST(Spill, TheHalvesOfAPairGoTogetherAndComeBackTogether) {
  Snapshot s = after("coalesce", R"(
      wide = load.shared.u64 [0]
      a = load.shared.u32 [8]
      b = load.shared.u32 [16]
      barrier
      barrier
      store.shared.u32 [a], b
      barrier
      store.shared.u64 [0], wide)",
                     guarded_gpu(), in_order());
  Stage stage = whole_range_stage(3);
  stage.mechanisms.early_reloads = true;
  run_step(spill, s.function(), stage);
  EXPECT_EQ(s.code(), lines(R"(
      (wide, wide2) = load.shared.u64 [0]
      wide3@slot = mov.b32 wide
      wide4@slot = mov.b32 wide2
      a = load.shared.u32 [8]
      b = load.shared.u32 [16]
      barrier
      barrier
      store.shared.u32 [a], b
      wide5 = mov.b32 wide3@slot
      wide6 = mov.b32 wide4@slot
      barrier
      store.shared.u64 [0], (wide5, wide6)
      end)"));
}

TEST(Spill, ASequenceNeedsRoomForItsTemporaries) {
  const Snapshot before = after("coalesce", R"(
      kept = load.shared.f32 [0]
      x = load.shared.f32 [8]
      y = div.rn.f32 x, x
      store.shared.f32 [0], y
      store.shared.f32 [8], kept)",
                                guarded_gpu(), in_order());
  CostTable costs;
  costs[static_cast<std::size_t>(CostClass::F32Div)].temporaries = 6;
  const auto spills_and_registers = [&](int limit) {
    Snapshot s = before;
    Stage stage = vector_stage(limit);
    stage.most_temporaries = 6;
    stage.costs = &costs;
    run_step(spill, s.function(), stage);
    return std::pair(s.function().spills.size(), run_step(assign, s.function(), stage));
  };
  EXPECT_THAT(spills_and_registers(8), FieldsAre(0, 8));
  EXPECT_THAT(spills_and_registers(7), FieldsAre(1, 7));
}

TEST(Assign, AlignsATupleAndReusesDeadRegisters) {
  Snapshot s = after("spill", R"(
      lone = load.shared.u32 [0]
      {a, b} = load.shared.u32 [8]
      product = mul.u32 a, b
      store.shared.u32 [lone], product)",
                     guarded_gpu(), in_order());
  EXPECT_EQ(run_step(assign, s.function(), vector_stage(3)), 3);
  EXPECT_EQ(s.code(), lines(R"(
      v2 = load.shared.u32 [0]
      v[0:1] = load.shared.u32 [8]
      v1 = mul.u32 v0, v1
      store.shared.u32 [v2], v1
      end)"));
}

std::string sequenced(const std::vector<Move>& moves) {
  Snapshot s{parse("")};
  for (const Instruction& step : sequence_moves(Bank::Vector, moves, {}))
    insert_before_terminator(s.function().blocks.back(), step);
  return s.code();
}

TEST(ParallelCopy, AChainGoesFromItsEndAndACycleBySwaps) {
  EXPECT_EQ(sequenced({{1, 0}, {2, 1}, {3, 3}}), lines(R"(
      v2 = mov.b32 v1
      v1 = mov.b32 v0
      end)"));
  EXPECT_EQ(sequenced({{1, 0}, {2, 1}, {0, 2}}), lines(R"(
      v1, v0 = swap.b32 v0, v1
      v2, v0 = swap.b32 v0, v2
      end)"));
}

TEST(Slots, FillEachAreaBeforeTheNext) {
  Snapshot s = after("assign", kThreeLive, guarded_gpu(), in_order({.max_regs = 2}));
  Snapshot overflowing = s;
  std::vector<SpillArea> areas{{SpillRoute::Accumulator, 1, 5}, {SpillRoute::Scratch, 100, 64}};
  place_slots(s.function(), {}, areas);
  EXPECT_EQ(s.code(), lines(R"(
      v0 = load.shared.u32 [0]
      a5 = mov.b32 v0
      v0 = load.shared.u32 [4]
      v1 = load.shared.u32 [8]
      store.shared.u32 [v1], v0
      v0 = mov.b32 a5
      store.shared.u32 [0], v0
      end)"));
  areas[0].capacity = 0;
  place_slots(overflowing.function(), {}, areas);
  EXPECT_EQ(overflowing.code(), lines(R"(
      v0 = load.shared.u32 [0]
      spill.local [64], v0
      v0 = load.shared.u32 [4]
      v1 = load.shared.u32 [8]
      store.shared.u32 [v1], v0
      v0 = reload.local [64]
      store.shared.u32 [0], v0
      end)"));
}

TEST(Slots, AdjacentSpillsJoinInOneAccess) {
  constexpr std::string_view kText = R"(
      {a, b} = load.shared.u32 [0]
      {c, d} = load.shared.u32 [8]
      store.shared.u32 [0], {c, d}
      store.shared.u32 [8], {a, b})";
  const Snapshot s = after("frame", kText, guarded_gpu(), in_order({.max_regs = 2}));
  EXPECT_EQ(s.program.functions[0].resources.frame_bytes, 8U);
  EXPECT_EQ(s.code(), lines(R"(
      v[0:1] = load.shared.u32 [0]
      spill.local [0], v[0:1]
      v[0:1] = load.shared.u32 [8]
      store.shared.u32 [0], v[0:1]
      v[0:1] = reload.local [0]
      store.shared.u32 [8], v[0:1]
      end)"));
}

TEST(Stages, PredicatesSpillToVectorValues) {
  Target target = guarded_gpu();
  target.traits.predicate_registers = 1;
  constexpr std::string_view kText = R"(
      x = mov.u32 %lane
      p = cmp.eq.u32 x, 0
      q = cmp.eq.u32 x, 1
      @q store.shared.u32 [0], x
      @p store.shared.u32 [4], x
      barrier)";
  EXPECT_EQ(after("predicates", kText, target, in_order()).code(), lines(R"(
      x = mov.u32 %lane
      p0 = cmp.eq.u32 x, 0
      p = mov.b32 p0
      p0 = cmp.eq.u32 x, 1
      @p0 store.shared.u32 [0], x
      p0 = mov.pred p
      @p0 store.shared.u32 [4], x
      barrier
      end)"));
}

TEST(Stages, AccumulatorsGetAgprs) {
  constexpr std::string_view kText = R"(
      x = mov.u32 %lane
      {c, d} = mma.m16n8k8.f16.f16 {x, x}, x, {0, 0}
      store.shared.u32 [0], c)";
  EXPECT_EQ(after("agprs", kText, scalar_gpu(), in_order()).code(), lines(R"(
      x = mov.u32 %lane
      a0 = mov.b32 0
      a1 = mov.b32 0
      a[0:1] = mma.m16n8k8.f16.f16 {x, x}, x, a[0:1]
      c = mov.b32 a0
      store.shared.u32 [0], c
      end)"));
}

TEST(Stages, RefuseABudgetThatOneInstructionExceeds) {
  const Program program = parse("{a, b, c, d} = load.shared.u32 [0]\nstore.shared.u32 [16], {a, b, c, d}");
  EXPECT_EQ(compile(program, guarded_gpu(), {.max_regs = 4}).summary.vgprs, 4U);
  EXPECT_THAT(error_of<BudgetTooSmall>([&] { compile(program, guarded_gpu(), {.max_regs = 3}); }),
              HasSubstr("3 vector registers are too few: an instruction needs a budget of at least 4"));
}

constexpr std::string_view kThreeScalars = R"(
    a = load.const.u32 [%block.x]
    b = load.const.u32 [%block.y]
    c = load.const.u32 [%block.z]
    product = mul.u32 b, c
    sum = xor.b32 product, a
    store.shared.u32 [0], sum)";

TEST(Stages, ScalarsSpillToLanesOfASpareVectorRegister) {
  // Two of the scalar registers address scratch.
  const CompileOptions options = in_order({.max_sgprs = 4});
  EXPECT_EQ(after("scalars", kThreeScalars, scalar_gpu(), options).code(), lines(R"(
      s0 = mov.b32 %block.x
      s0 = load.const.u32 [s0]
      a@slot = mov.b32 s0
      s0 = mov.b32 %block.y
      s0 = load.const.u32 [s0]
      s1 = mov.b32 %block.z
      s1 = load.const.u32 [s1]
      s1 = mul.u32 s0, s1
      s0 = mov.b32 a@slot
      s0 = xor.b32 s1, s0
      v0 = mov.b32 s0
      store.shared.u32 [0], v0
      end)"));
  EXPECT_EQ(after("scalar-slots", kThreeScalars, scalar_gpu(), options).code(), lines(R"(
      s0 = mov.b32 %block.x
      s0 = load.const.u32 [s0]
      v1 = write_lane s0, 0
      s0 = mov.b32 %block.y
      s0 = load.const.u32 [s0]
      s1 = mov.b32 %block.z
      s1 = load.const.u32 [s1]
      s1 = mul.u32 s0, s1
      s0 = read_lane v1, 0
      s0 = xor.b32 s1, s0
      v0 = mov.b32 s0
      store.shared.u32 [0], v0
      end)"));
}

TEST(Stages, TheVectorStageRunsAgainToFreeARegisterForLanes) {
  const auto attempts = [](int live_vectors) {
    const std::string each = "\nrepeat i in 0.." + std::to_string(live_vectors) + " {\n";
    const std::string text = each + "v[i] = load.shared.u32 [i * 4]\n}" + std::string(kThreeScalars) + each +
                             "store.shared.u32 [i * 4], v[i]\n}";
    int count = 0;
    CompileOptions options = in_order({.max_regs = 16, .max_sgprs = 4, .check = true});
    options.after_pass = [&](std::string_view pass, const Program&, const Function&) {
      count += pass == "vectors" ? 1 : 0;
    };
    EXPECT_EQ(compile(parse(text), scalar_gpu(), options).summary.scratch_bytes, 0U);
    return count;
  };
  // The sum takes one more vector register, and the lanes another.
  EXPECT_EQ(attempts(14), 1);
  EXPECT_EQ(attempts(15), 2);
}

constexpr std::string_view kValueAcrossACall = R"(
    function f(x: u32) [noinline] {
        store.shared.u32 [x], x
    }
    kernel k() {
        held = load.shared.u32 [0]
        call f, %lane
        store.shared.u32 [4], held
    })";

TEST(Convention, ATightCalleeLeavesItsCallerAllThatItDoesNotUse) {
  EXPECT_EQ(after("finish", kValueAcrossACall, guarded_gpu(), in_order()).code(), lines(R"(
      v1 = load.shared.u32 [0]
      v0 = mov.b32 %lane
      call &f, v0
      store.shared.u32 [4], v1
      end)"));
}

TEST(Convention, TheStandardOneClobbersSixteenRegisters) {
  const CompileOptions options = in_order({.overrides = {.switches = {{"tight-calls", false}}}});
  EXPECT_EQ(after("finish", kValueAcrossACall, guarded_gpu(), options).code(), lines(R"(
      v16 = load.shared.u32 [0]
      v0 = mov.b32 %lane
      call &f, v0
      store.shared.u32 [4], v16
      end)"));
}

TEST(Convention, ACalleeSavesTheRegistersPastThose) {
  constexpr std::string_view kText = R"(
      function f() [noinline] {
          held = load.shared.u32 [0]
          call f
          store.shared.u32 [4], held
      }
      kernel k() {
          call f
      })";
  EXPECT_EQ(after("frame", kText, guarded_gpu(), in_order(), "f").code(), lines(R"(
      spill.local [0], v16
      v16 = load.shared.u32 [0]
      call &f
      store.shared.u32 [4], v16
      v16 = reload.local [0]
      return)"));
}

}  // namespace
}  // namespace gpusim::isa::testing
