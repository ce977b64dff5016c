// Masks, block layout and waits: a few lines before each pass, and the code after it.
#include <gmock/gmock.h>

#include "isa/machine/block_layout.hpp"
#include "isa/machine/finish.hpp"
#include "isa/machine/masks.hpp"
#include "isa/machine/waits.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Optional;
using ::testing::StartsWith;

const CompileOptions kBranchesInOrder{
    .overrides = {.switches = {{"predication", false}}, .schedule = SchedulePolicy::Source}};

constexpr std::string_view kIfElse = R"(
    if cmp.eq.u32 %lane, 0 {
        store.shared.u32 [0], 0
    } else {
        store.shared.u32 [4], 0
    }
    barrier)";

TEST(Masks, RunBothSidesOfADivergentBranch) {
  Snapshot s = after("vector-slots", kIfElse, guarded_gpu(), kBranchesInOrder);
  lower_masks(s.function(), guarded_gpu());
  EXPECT_EQ(s.code(), lines(R"(
      v0 = mov.b32 %lane
      p0 = cmp.eq.u32 v0, 0
      mask@b = park.b32 0, !p0
      branch exec, L2
      mask2@b = mov.b32 0
      jump L3
  L2:
      store.shared.u32 [0], 0
      mask2@b = park.b32 0, 1
  L3:
      resume.b32 mask@b
      branch exec, L4
      jump L5
  L4:
      store.shared.u32 [4], 0
      jump L6
  L5:
  L6:
      resume.b32 mask2@b
      barrier
      end)"));
}

TEST(Masks, TakeConvergenceRegistersOrPairsOfScalars) {
  EXPECT_THAT(after("convergence", kIfElse, guarded_gpu(), kBranchesInOrder).code(), HasSubstr("b0 = park.b32 0, !p0"));
  EXPECT_THAT(after("scalars", kIfElse, scalar_gpu(), kBranchesInOrder).code(), HasSubstr("s[0:1] = park.b64 0, !p0"));
}

TEST(Masks, GatherTheLanesThatLeaveALoop) {
  Snapshot s = after("vector-slots", R"(
      loop {
          flag = load.shared.volatile.u32 [%lane]
          break if cmp.eq.u32 flag, 1
      }
      barrier)",
                     guarded_gpu(), kBranchesInOrder);
  lower_masks(s.function(), guarded_gpu());
  EXPECT_EQ(s.code(), lines(R"(
      mask@b = mov.b32 0
  L1:
      v0 = mov.b32 %lane
      v0 = load.shared.volatile.u32 [v0]
      p0 = cmp.eq.u32 v0, 1
      mask@b = park.b32 mask@b, p0
      branch exec, L2
      jump L3
  L2:
      jump L1
  L3:
      resume.b32 mask@b
      barrier
      end)"));
}

TEST(Masks, AreNotNeededToEndLanesOrForAUniformBranch) {
  Snapshot s = after("vector-slots", R"(
      end if cmp.eq.u32 %lane, 0
      if cmp.eq.u32 %block.x, 0 {
          fence
      }
      barrier)",
                     guarded_gpu(), kBranchesInOrder);
  lower_masks(s.function(), guarded_gpu());
  EXPECT_EQ(s.code(), lines(R"(
      v0 = mov.b32 %lane
      p0 = cmp.eq.u32 v0, 0
      exit p0
      v0 = mov.b32 %block.x
      p0 = cmp.eq.u32 v0, 0
      branch !p0, L2
      fence
      jump L3
  L2:
  L3:
      barrier
      end)"));
}

TEST(Layout, DropsAnEmptyLatchAndBranchesBackDirectly) {
  Snapshot s = after("frame", R"(
      loop {
          flag = load.shared.volatile.u32 [0]
          break if cmp.eq.u32 flag, 1
      }
      barrier)",
                     guarded_gpu(), kBranchesInOrder);
  EXPECT_EQ(s.code(), lines(R"(
  L1:
      v0 = load.shared.volatile.u32 [0]
      p0 = cmp.eq.u32 v0, 1
      branch p0, L3
      jump L1
  L3:
      barrier
      end)"));
  lay_out_blocks(s.function());
  EXPECT_EQ(s.code(), lines(R"(
  L1:
      v0 = load.shared.volatile.u32 [0]
      p0 = cmp.eq.u32 v0, 1
      branch !p0, L1
      barrier
      end)"));
}

TEST(Waits, CountTheAccessesThatMayStayPending) {
  Snapshot s = after("layout", R"(
      lane = mov.u32 %lane
      first = load.local.u32 [lane]
      second = load.local.u32 [lane + 4]
      from_shared = load.shared.u32 [lane]
      x = mul.u32 first, first
      y = mul.u32 x, from_shared
      store.shared.u32 [y], second)",
                     scalar_gpu(), kBranchesInOrder);
  insert_waits(s.function(), scalar_gpu().traits);
  EXPECT_EQ(s.code(), lines(R"(
      v0 = mov.u32 %lane
      v1 = load.local.u32 [v0]
      v2 = load.local.u32 [v0 + 4]
      v0 = load.shared.u32 [v0]
      wait_memory 1
      v1 = mul.u32 v1, v1
      wait_shared 0
      v0 = mul.u32 v1, v0
      wait_memory 0
      store.shared.u32 [v0], v2
      end)"));
}

TEST(Finish, DropsTheArgumentsAndFillsInLiveCounts) {
  Snapshot s = after("finish", R"(
      function f(x: u32) [noinline] {
          store.shared.u32 [x], x
      }
      kernel k() {
          call f, %lane
      })",
                     guarded_gpu(), {}, "f");
  EXPECT_THAT(s.code(), StartsWith("v0 = arguments"));
  drop_compiler_notes(s.function());
  EXPECT_EQ(s.code(), lines(R"(
      store.shared.u32 [v0], v0
      return)"));
  EXPECT_THAT(s.function().blocks.front().instructions.front().live, Each(Optional(0)));
}

TEST(Finish, APrologueSetsUpScratchOnlyWhereThereIsAStack) {
  Snapshot with_stack = after("resources", "local array: u32[4]\nstore.local.u32 [array + %lane], 0", scalar_gpu());
  set_up_scratch(with_stack.function(), scalar_gpu().traits);
  EXPECT_EQ(with_stack.code(), lines(R"(
      s0 = mov.b32 %frame
      s1 = mov.b32 %frame
      v0 = mov.b32 %lane
      store.local.u32 [v0], 0
      end)"));
  EXPECT_EQ(after("prologue", "barrier", scalar_gpu()).code(), "barrier\nend\n");
}

}  // namespace
}  // namespace gpusim::isa::testing
