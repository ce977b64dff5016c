// The optimisation passes: a few lines before each, and the code after it.
#include <gmock/gmock.h>

#include "isa/opt/constant_arguments.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/opt/dead_code.hpp"
#include "isa/opt/enter_ssa.hpp"
#include "isa/opt/inline.hpp"
#include "isa/opt/predicate.hpp"
#include "isa/opt/promote.hpp"
#include "isa/opt/simplify.hpp"
#include "isa/opt/unroll.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

TEST(Fold, NarrowLoadsAndHalvesNeedNoMoreThanTheyMust) {
  Snapshot s = after("ssa", R"(
      byte = load.shared.u8 [0]
      plain = cvt.i32.i16 byte
      signed = cvt.i32.i8 byte
      word = load.shared.u32 [4]
      low = bit_extract.u32 word, 0, 16
      high = bit_extract.u32 word, 16, 16
      first = shl.b32 low, 16
      second = shl.b32 high, 16
      store.shared.u32 [0], {plain, signed, first, second})");
  simplify(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      byte = load.shared.u8 [0]
      signed = cvt.i32.i8 byte
      word = load.shared.u32 [4]
      first = shl.b32 word, 16
      second = and.b32 word, 0xffff0000
      store.shared.u32 [0], {byte, signed, first, second}
      end)"));
}

TEST(Guards, BecomeBranches) {
  Snapshot s = after("require", R"(
      p = cmp.eq.u32 %lane, 0
      @p store.shared.u32 [0], 1
      barrier)");
  expand_guards(s.program);
  EXPECT_EQ(s.code(), lines(R"(
      p = cmp.eq.u32 %lane, 0
      branch p, L1
      jump L2
  L1:
      store.shared.u32 [0], 1
  L2:
      barrier
      end)"));
}

TEST(Inline, CopiesArgumentsInAndResultsOut) {
  Snapshot s = after("guards", R"(
      function twice(x: u32) -> u32 {
          sum = add.u32 x, x
          return sum
      }
      function stays() [noinline] {
      }
      kernel k() {
          y = call twice, 21
          call stays
      })");
  inline_calls(s.program);
  EXPECT_EQ(s.code(), lines(R"(
      jump L2
  L1:
      call &stays
      end
  L2:
      x = mov.b32 21
      sum = add.u32 x, x
      y = mov.b32 sum
      jump L1)"));
}

TEST(ConstantArguments, OnlyWhereEveryCallAgrees) {
  Snapshot s = after("inline", R"(
      function f(same: u32, differs: u32) [noinline] {
          store.shared.u32 [same], differs
      }
      kernel k() {
          call f, 8, 1
          call f, 8, 2
      })",
                     guarded_gpu(), {}, "f");
  propagate_constant_arguments(s.program);
  EXPECT_EQ(s.code(), lines(R"(
      same, differs = arguments
      same = mov.b32 8
      store.shared.u32 [same], differs
      return)"));
}

TEST(Canonicalise, GivesALoopOneLatchAndDropsWhatIsUnreachable) {
  Snapshot s = after("budget", R"(
      p = cmp.eq.u32 %lane, 0
  top:
      barrier
      branch p, top
      fence
      branch !p, top
      end
      trap)");
  canonicalise(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      p = cmp.eq.u32 %lane, 0
  L1:
      barrier
      branch p, L4
      fence
      branch !p, L3
      jump L6
  L3:
      jump L5
  L4:
  L5:
      jump L1
  L6:
      end)"));
}

TEST(Canonicalise, MakesAnIrreducibleCycleALoop) {
  Snapshot s = after("budget", R"(
      p = cmp.eq.u32 %lane, 0
      branch p, second
  first:
      barrier
  second:
      fence
      branch p, first)");
  canonicalise(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      p = cmp.eq.u32 %lane, 0
      branch p, L2
      entry = mov.b32 0
      jump L3
  L2:
      entry = mov.b32 1
  L3:
  L4:
      t = cmp.eq.u32 entry, 0
      branch t, L5
      jump L6
  L5:
      barrier
      entry = mov.b32 1
      jump L8
  L6:
      fence
      branch p, L7
      jump L9
  L7:
      entry = mov.b32 0
  L8:
      jump L4
  L9:
      end)"));
}

TEST(EnterSsa, PlacesPhisAtJoinsAndReadsZeroWhereNothingWasWritten) {
  Snapshot s = after("canonicalise", R"(
      once = mov.u32 %lane
      if cmp.eq.u32 once, 0 {
          x = mov.u32 7
      }
      store.shared.u32 [once], x)");
  enter_ssa(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      once = mov.u32 %lane
      t = cmp.eq.u32 once, 0
      branch !t, L2
      x = mov.u32 7
      jump L3
  L2:
  L3:
      x2 = phi x, 0
      store.shared.u32 [once], x2
      end)"));
}

TEST(EnterSsa, PlacesAPhiAtAHeaderOnlyForWhatTheLoopWrites) {
  Snapshot s = after("canonicalise", R"(
      step = mov.u32 1
      step = add.u32 step, %lane
      i = mov.u32 0
  top:
      i = add.u32 i, step
      again = cmp.lt.u32 i, 99
      branch again, top)");
  enter_ssa(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      step = mov.u32 1
      step2 = add.u32 step, %lane
      i = mov.u32 0
  L1:
      i2 = phi i, i3
      i3 = add.u32 i2, step2
      again = cmp.lt.u32 i3, 99
      branch again, L2
      jump L3
  L2:
      jump L1
  L3:
      end)"));
}

TEST(Simplify, FoldsConstantsIdentitiesAndRepeats) {
  Snapshot s = after("ssa", R"(
      x = mov.u32 %lane
      eight = shl.b32 1, 3
      a = mul.u32 x, eight
      b = shl.u32 x, 3
      c = add.u32 b, 5
      d = sub.u32 c, 1
      store.shared.u32 [a], d)");
  simplify(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      x = mov.u32 %lane
      a = shl.u32 x, 3
      d = add.u32 a, 4
      store.shared.u32 [a], d
      end)"));
}

TEST(Simplify, FoldsABranchOnAConstantAndItsPhi) {
  Snapshot s = after("ssa", R"(
      x = mov.u32 1
      if cmp.lt.u32 x, 2 {
          x = mov.u32 10
      } else {
          trap
      }
      store.shared.u32 [0], x)");
  simplify(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      store.shared.u32 [0], 10
      end)"));
}

TEST(DeadCode, GoesEvenRoundALoopButSideEffectsStay) {
  Snapshot s = after("ssa", R"(
      unread = load.shared.u32 [0]
      old = atomic.shared.add.u32 [4], 1
  top:
      count = add.u32 count, 1
      flag = load.shared.volatile.u32 [8]
      again = cmp.eq.u32 flag, 0
      branch again, top)");
  remove_dead_code(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      atomic.shared.add.u32 [4], 1
  L1:
      flag = load.shared.volatile.u32 [8]
      again = cmp.eq.u32 flag, 0
      branch again, L2
      jump L3
  L2:
      jump L1
  L3:
      end)"));
}

TEST(Promote, TakesALocalUnlessItsIndexIsUnknown) {
  Snapshot s = after("fold", R"(
      local known: u32[2]
      local indexed: u32[2]
      x = mov.u32 %lane
      store.local.u32 [known + 4], x
      y = load.local.u32 [known + 4]
      store.local.u32 [indexed + x], y)");
  promote_locals(s.program, s.function());
  EXPECT_EQ(s.code(), lines(R"(
      x = mov.u32 %lane
      t = mov.b32 indexed
      t2 = add.u32 x, t
      store.local.u32 [t2], x
      end)"));
}

constexpr std::string_view kShortBranch = R"(
    x = mov.u32 %lane
    if cmp.eq.u32 x, 0 {
        x = add.u32 x, 7
    }
    store.shared.u32 [0], x)";

TEST(Predicate, GuardsTheSideWhereTheMachineHasGuards) {
  Snapshot s = after("division", kShortBranch);
  predicate_branches(s.function(), guarded_gpu().traits, {});
  EXPECT_EQ(s.code(), lines(R"(
      x = mov.u32 %lane
      t = cmp.eq.u32 x, 0
      @t x2 = add.u32 x, 7  # else x
      x3 = mov.b32 x2
      store.shared.u32 [0], x3
      end)"));
}

TEST(Predicate, SelectsWhereItHasNone) {
  Snapshot s = after("division", kShortBranch, scalar_gpu());
  predicate_branches(s.function(), scalar_gpu().traits, {});
  EXPECT_EQ(s.code(), lines(R"(
      x = mov.u32 %lane
      t = cmp.eq.u32 x, 0
      x2 = add.u32 x, 7
      t2 = select.b32 t, x2, x
      x3 = mov.b32 t2
      store.shared.u32 [0], x3
      end)"));
}

TEST(Predicate, LeavesASideThatIsTooLong) {
  Snapshot s = after("division", kShortBranch);
  const std::string before = s.code();
  predicate_branches(s.function(), guarded_gpu().traits, {.predicated_size = 0});
  EXPECT_EQ(s.code(), before);
}

TEST(Unroll, KeepsTheOriginalLoopForTheRemainder) {
  Snapshot s = after("predicate", R"(
      n = mov.u32 %block.x
      loop {
          store.shared.u32 [i], n
          i = add.u32 i, 4
          break if cmp.ge.u32 i, n
      })");
  unroll_loops(s.function(), {.unroll = 2});
  EXPECT_EQ(s.code(), lines(R"(
      n = mov.u32 %block.x
      t = add.u32 n, -4
      t2 = cmp.gt.u32 t, 0
      t3 = cmp.lt.u32 4, n, t2
      branch t3, L1
      jump L7
  L1:
  L2:
      i = phi 0, i2
      store.shared.u32 [i], n
      i3 = add.u32 i, 4
      store.shared.u32 [i3], n
      i2 = add.u32 i, 8
      t4 = cmp.ge.u32 i2, n
      t5 = add.u32 i, 12
      t6 = sub.u32 n, t5
      t7 = cmp.gt.u32 t6, 0
      t8 = cmp.lt.u32 t5, n, t7
      t9 = and.pred !t4, t8
      branch t9, L3
      jump L4
  L3:
      jump L2
  L4:
      branch t4, L6
      jump L8
  L6:
      jump L12
  L7:
  L8:
      i4 = phi 0, i2
  L9:
      i5 = phi i4, i6
      store.shared.u32 [i5], n
      i6 = add.u32 i5, 4
      t10 = cmp.ge.u32 i6, n
      branch t10, L11
      jump L9
  L11:
  L12:
      end)"));
}

}  // namespace
}  // namespace gpusim::isa::testing
