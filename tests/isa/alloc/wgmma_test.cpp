// What the compiler does for wgmmas in flight, and for the budgets that they and roles need.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "isa/compile.hpp"
#include "isa/ir/values.hpp"
#include "isa/options/budget.hpp"
#include "tests/isa/snapshot.hpp"

namespace gpusim::isa::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Target warpgroup_gpu(ScalarUnit unit = ScalarUnit::None) {
  Target target = guarded_gpu();
  target.traits.warpgroups = true;
  target.traits.scalar_unit = unit;
  if (unit != ScalarUnit::None) target.scalar.max_per_wave = 64;
  return target;
}

std::string allocated(const std::string& text, std::optional<std::uint32_t> budget = std::nullopt) {
  CompileOptions options{.max_regs = budget};
  options.overrides.schedule = SchedulePolicy::Source;
  return after("serialise", text, warpgroup_gpu(), options).code();
}

Compiled compiled(const std::string& text, CompileOptions options = {}) {
  options.kernel = "k";
  options.check = true;
  return compile(parse(text), warpgroup_gpu(), options);
}

TEST(Wgmma, AccumulatesInPlaceRoundALoopAndThroughMoves) {
  EXPECT_EQ(allocated(R"(
      d[0..4] = load.shared.u32 [0]
      loop {
          d[0..4] = wgmma.f32.f16 1, 2, 1, d[0..4]
          e[0..4] = wgmma.f32.f16 3, 4, 1, d[0..4]
          wgmma_commit
          wgmma_wait 1
          repeat i in 0..4 {
              d[i] = mov.b32 e[i]
          }
          done = load.shared.u32 [16]
          break if cmp.ne.u32 done, 0
      }
      wgmma_wait 0
      store.shared.u32 [0], d[0..4])"),
            lines(R"(
      v[0:3] = load.shared.u32 [0]
  L1:
      v[0:3] = wgmma.f32.f16 1, 2, 1, v[0:3]
      v[0:3] = wgmma.f32.f16 3, 4, 1, v[0:3]
      wgmma_commit
      wgmma_wait 1
      v4 = load.shared.u32 [16]
      p0 = cmp.ne.u32 v4, 0
      branch p0, L3
      jump L1
  L3:
      wgmma_wait 0
      store.shared.u32 [0], v[0:3]
      end)"));
}

TEST(Wgmma, HoldsItsFragmentAndADeadResultUntilTheWaitThatCoversIt) {
  EXPECT_EQ(allocated(R"(
      a[0..4] = load.shared.u32 [0]
      d[0..4] = wgmma_rs.f32.f16 a[0..4], 2, 0, 0, 0, 0, 0
      wgmma_commit
      wgmma_wait 1
      x = load.shared.u32 [16]
      store.shared.u32 [20], x
      wgmma_wait 0
      y = load.shared.u32 [24]
      store.shared.u32 [28], y)"),
            lines(R"(
      v[0:3] = load.shared.u32 [0]
      v[4:7] = wgmma_rs.f32.f16 v[0:3], 2, 0, 0, 0, 0, 0
      wgmma_commit
      wgmma_wait 1
      v8 = load.shared.u32 [16]
      store.shared.u32 [20], v8
      wgmma_wait 0
      v0 = load.shared.u32 [24]
      store.shared.u32 [28], v0
      end)"));
}

TEST(Wgmma, KeepsTheProgramsOwnReadOrWriteInFlight) {
  for (const std::string mistake : {"x = add.f32 d[1], 1.0\nstore.shared.u32 [32], x", "d[1] = mov.b32 0"}) {
    const std::string text = "d[0..4] = wgmma.f32.f16 1, 2, 0, 0, 0, 0, 0\nwgmma_commit\n" + mistake +
                             "\nwgmma_wait 0\nstore.shared.u32 [0], d[0..4]";
    EXPECT_THAT(allocated(text), HasSubstr("wgmma_commit\ntouch v1\n")) << mistake;
    EXPECT_THAT(compiled(text).notes, IsEmpty());
  }
}

// As Triton does with accumulators of f16.
TEST(Wgmma, WaitsBeforeHalvesAreTakenApart) {
  const std::string text = R"(
      d[0..2] = wgmma.f16.f16 1, 2, 0, 0, 0
      high = bit_extract.u32 d[0], 16, 16
      wgmma_commit
      wgmma_wait 0
      store.shared.u16 [0], high)";
  EXPECT_EQ(allocated(text), lines(R"(
      v[0:1] = wgmma.f16.f16 1, 2, 0, 0, 0
      wgmma_commit
      wgmma_wait 0
      v2 = shr.u32 v0, 16
      wgmma_commit
      wgmma_wait 0
      store.shared.u16 [0], v2
      end)"));
  EXPECT_THAT(compiled(text).notes, ElementsAre(HasSubstr("the 'shr' there needs a register that is in flight")));
}

TEST(Wgmma, WaitsBeforeACall) {
  CompileOptions options;
  options.overrides.switches["inlining"] = false;
  EXPECT_THAT(compiled(R"(
      function f() {
          store.shared.u32 [64], 0
      }
      kernel k() {
          d[0..4] = wgmma.f32.f16 1, 2, 0, 0, 0, 0, 0
          wgmma_commit
          call f
          wgmma_wait 0
          store.shared.u32 [0], d[0..4]
      })",
                       options)
                  .notes,
              ElementsAre(HasSubstr("none can be in flight across a call")));
}

constexpr const char* kTwoTuples = R"(
    repeat i in 0..16 {
        d[i] = mov.b32 0
        e[i] = mov.b32 0
    }
    for step in 0..8 {
        d[0..16] = wgmma.f32.f16 1, 2, 1, d[0..16]
        e[0..16] = wgmma.f32.f16 3, 4, 1, e[0..16]
        wgmma_commit
        wgmma_wait 1
    }
    wgmma_wait 0
    repeat i in 0..16 step 4 {
        store.shared.u32 [i * 4], d[i..i + 4]
        store.shared.u32 [i * 4 + 64], e[i..i + 4]
    })";

TEST(Wgmma, IsSerialisedOnlyIfTheBudgetCannotHoldBothTuples) {
  const Compiled fits = compiled(kTwoTuples, {.max_regs = 33});
  EXPECT_THAT(fits.notes, IsEmpty());
  EXPECT_EQ(fits.summary.scratch_bytes, 0U);
  const Compiled spills = compiled(kTwoTuples, {.max_regs = 31});
  EXPECT_THAT(spills.notes, ElementsAre(HasSubstr("the budget cannot hold all their operands in flight")));
  EXPECT_GT(spills.summary.scratch_bytes, 0U);
}

TEST(Wgmma, KeepsItsAccumulatorsWhereOnlyTheyFit) {
  const std::string text = R"(
      repeat i in 0..64 { d[i] = mov.b32 0 }
      at = mul.u32 %thread.x, 4
      repeat i in 0..40 { x[i] = load.shared.u32 [at + i * 256] }
      for step in 0..8 nounroll {
          repeat i in 0..40 { x[i] = mad.u32 x[i], x[(i + 1) % 40], x[(i + 7) % 40] }
          repeat i in 0..16 { a[i] = add.u32 x[i], x[i + 16] }
          repeat i in 0..16 step 4 { d[0..64] = wgmma_rs.f32.f16 a[i..i + 4], 2, 1, d[0..64] }
          wgmma_commit
          wgmma_wait 0
      }
      repeat i in 0..64 step 4 { store.shared.u32 [i * 4], d[i..i + 4] })";
  const Compiled spills = compiled(text, {.max_regs = 82});
  EXPECT_GT(spills.summary.scratch_bytes, 0U);
  EXPECT_LT(spills.summary.scratch_bytes, 64U * 4);
}

TEST(Wgmma, TakesDescriptorsAndTheirArithmeticToScalarRegisters) {
  const std::string code = after("uniformity", R"(
      base = load.shared.u64 [0]
      next = add.u64 base, 2
      d[0..4] = wgmma.f32.f16 next, 7, 0, 0, 0, 0, 0)",
                                 warpgroup_gpu(ScalarUnit::Basic))
                               .code();
  EXPECT_THAT(code, HasSubstr("base3@s = read_first_lane.b32 base\n"));
  EXPECT_THAT(code, HasSubstr("(next@s, next2@s) = add.u64 (base3@s, base4@s), 2\n"));
}

TEST(Checker, CatchesTheAllocatorsOwnTouchOfARegisterInFlight) {
  CompileOptions options;
  options.after_pass = [](std::string_view pass, const Program&, Function& function) {
    if (pass != "serialise") return;
    for (Block& block : function.blocks) {
      const auto commit = std::ranges::find(block.instructions, Opcode::WgmmaCommit, &Instruction::opcode);
      if (commit != block.instructions.end())
        block.instructions.insert(commit,
                                  make_copy(Operand::physical(Bank::Vector, 99), Operand::physical(Bank::Vector, 5)));
    }
  };
  EXPECT_THAT(error_of<InternalError>([&] { compiled(kTwoTuples, options); }),
              HasSubstr("a wgmma may have v5 in flight"));
}

TEST(LeastBudget, IsTheOneThatCompiles) {
  EXPECT_THAT(compiled(kTwoTuples).least, ElementsAre(Field(&LeastBudget::registers, 16)));
  EXPECT_EQ(compiled(kTwoTuples, {.max_regs = 16}).summary.vgprs, 16U);
  EXPECT_THAT(error_of<BudgetTooSmall>([] { compiled(kTwoTuples, {.max_regs = 15}); }),
              HasSubstr("needs a budget of at least 16 (wgmma.f32.f16)"));
}

std::string with_roles(const std::string& attributes) {
  return fmt::format(R"(
      kernel k() [{}] {{
          if cmp.lt.u32 %warp, 4 {{
              role "producer", 8
              store.shared.u32 [256], %lane
              end
          }}
          role "consumer", 40
          {}
      }})",
                     attributes, kTwoTuples);
}

TEST(LeastBudget, IsEachRolesOwn) {
  const std::string text = with_roles("max_regs = 24");
  const Compiled whole = compiled(text);
  EXPECT_EQ(whole.summary.scratch_bytes, 0U);
  std::vector<std::string> least;
  for (const LeastBudget& one : whole.least)
    least.push_back(
        fmt::format("{} {}", one.role ? whole.program.functions[0].roles[*one.role] : "launch", one.registers));
  EXPECT_THAT(least, ::testing::UnorderedElementsAre("launch 1", "producer 1", "consumer 16"));
  EXPECT_GT(compiled(text, {.role_regs = {32, 16}}).summary.scratch_bytes, 0U);
  EXPECT_THAT(error_of<InputError>([&] {
                compiled(text, {.role_regs = {32, 15}});
              }),
              HasSubstr("the role 'consumer' needs a budget of at least 16, for wgmma.f32.f16, but has 15"));
  EXPECT_THAT(error_of<InputError>([&] { compiled(text, {.role_regs = {32}}); }), HasSubstr("as in 8,40"));
}

TEST(Roles, LoseTheirBudgetsWhereTheyJoinBeforeWhatOneCannotHold) {
  const Compiled joined = compiled(fmt::format(R"(
      kernel k() [max_regs = 48] {{
          if cmp.lt.u32 %warp, 4 {{
              role "producer", 8
          }} else {{
              role "consumer", 88
          }}
          barrier
          end if cmp.lt.u32 %warp, 4
          {}
      }})",
                                               kTwoTuples));
  EXPECT_THAT(joined.notes, ElementsAre(HasSubstr("because their paths join")));
  EXPECT_THAT(role_budgets_of(joined.program.functions[0]), IsEmpty());
}

TEST(Roles, TakeTheirCountAtLaunchFromTheBoundOnThreads) {
  EXPECT_EQ(compiled(with_roles("max_threads = 1024")).summary.vgprs, 32U);
  EXPECT_EQ(compiled(with_roles("max_threads = 256")).summary.vgprs, 40U);
  EXPECT_THAT(compiled(with_roles("max_threads = 256")).notes, Not(::testing::Contains(HasSubstr("ignored"))));
}

}  // namespace
}  // namespace gpusim::isa::testing
