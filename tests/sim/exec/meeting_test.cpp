// Lanes that meet at different instructions, or wait for each other, in the built-in compiler's code and in ptxas's.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "isa/front/text/printer.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::Not;

// One warp. t is the lane, p holds in the odd ones, m is the whole warp but not a constant, and r is stored.
KernelRun run_warp(const std::string& body, const RunOptions& options, const std::string& functions = "") {
  const std::string text = fmt::format(R"(.version 8.0
.target sm_80
.address_size 64
{}
.entry k(.param .u64 out) {{
  .shared .align 4 .b32 box[32];
  .reg .b32 t, r, x, y, m, own, other; .reg .b64 a, w; .reg .pred p, q;
  mov.u32 t, %tid.x; ld.param.u64 a, [out]; mad.wide.u32 a, t, 4, a; mov.u32 r, 0;
  ld.global.u32 m, [a]; not.b32 m, m; and.b32 x, t, 1; setp.ne.u32 p, x, 0;
  mov.u32 own, box; mad.lo.u32 own, t, 4, own; xor.b32 other, own, 4;
  {}
  st.global.u32 [a], r;
}})",
                                       functions, body);
  return KernelRun(ptx_with_launch(text, "k", 1, 32, {"out:u32[32]"}), options);
}

std::string sides(const std::string& even, const std::string& odd) {
  return fmt::format("@p bra odd; {} bra done; odd: {} done:", even, odd);
}

template <class Rule>
void expect_lanes(const std::string& body, const Rule& rule, const std::string& functions = "") {
  std::vector<std::uint32_t> wanted;
  for (std::uint32_t lane = 0; lane < 32; ++lane) wanted.push_back(rule(lane));
  for (const std::uint32_t budget : {24, 64})
    EXPECT_THAT(run_warp(body, {.max_regs = budget}, functions).values<std::uint32_t>("out"), ElementsAreArray(wanted))
        << body;
  if (has_cuda_tools()) {
    EXPECT_THAT(run_warp(body, {.compiler = Compiler::Real}, functions).values<std::uint32_t>("out"),
                ElementsAreArray(wanted))
        << body;
  }
  for (const char* arch : {"gtx1080", "mi100"}) {
    EXPECT_THAT(message_of<KernelFault>([&] { run_warp(body, {arch}, functions); }),
                ::testing::AnyOf(HasSubstr("share one program counter"), HasSubstr("deadlock")))
        << arch << body;
  }
}

TEST(Meetings, ShufflesTradeAcrossABranch) {
  for (const char* mask : {"-1", "m"}) {
    expect_lanes(
        sides(fmt::format("add.u32 x, t, 100; shfl.sync.bfly.b32 r, x, 1, 31, {};", mask),
              fmt::format("mul.lo.u32 y, t, 3; shfl.sync.bfly.b32 x, y, 3, 31, {}; add.u32 r, x, 1000;", mask)),
        [](std::uint32_t lane) { return lane % 2 == 0 ? 3 * (lane + 1) : (lane ^ 3) + 1100; });
  }
}

TEST(Meetings, AShuffleWhoseOwnResultIsUnusedStillGives) {
  expect_lanes(sides("shfl.sync.idx.b32 r, t, 5, 31, m;", "add.u32 y, t, 70; shfl.sync.idx.b32 x, y, 0, 31, m;"),
               [](std::uint32_t lane) { return lane % 2 == 0 ? 75 : 0; });
}

TEST(Meetings, VotesMatchesAndReductionsSeeBothSides) {
  expect_lanes(
      "setp.lt.u32 q, t, 4;" + sides("vote.sync.ballot.b32 r, q, m;", "vote.sync.ballot.b32 x, !q, m; not.b32 r, x;"),
      [](std::uint32_t lane) { return lane % 2 == 0 ? 0xAAAA'AAA5 : ~0xAAAA'AAA5; });
  expect_lanes("setp.eq.u32 q, t, 7;" + sides("vote.sync.any.pred q, q, m; selp.u32 r, 1, 2, q;",
                                              "vote.sync.any.pred q, q, m; selp.u32 r, 3, 4, q;"),
               [](std::uint32_t lane) { return lane % 2 == 0 ? 1 : 3; });
  expect_lanes("shr.u32 y, t, 2; cvt.u64.u32 w, y; shl.b64 w, w, 40;" +
                   sides("match.any.sync.b64 r, w, m;", "match.any.sync.b64 x, w, m; not.b32 r, x;"),
               [](std::uint32_t lane) { return (0xFU << (lane & ~3U)) ^ (lane % 2 == 0 ? 0 : ~0U); });
  expect_lanes(sides("redux.sync.add.u32 r, 1, m;", "redux.sync.add.u32 x, t, m; add.u32 r, x, 1;"),
               [](std::uint32_t lane) { return 16 + 256 + lane % 2; });
}

TEST(Meetings, OneInstructionMeetsItselfInAnotherTurn) {
  expect_lanes(
      "mov.u32 y, 0; again: setp.ne.u32 q, x, y; @q bra skip; redux.sync.add.u32 r, t, m;"
      "skip: add.u32 y, y, 1; sub.u32 own, y, m; setp.lt.u32 q, own, 3; @q bra again;",
      [](std::uint32_t) { return 496; });
}

TEST(Meetings, SyncsOrderMemoryAcrossABranch) {
  for (const char* sync : {"bar.warp.sync m;", "barrier.sync 0;"}) {
    const auto side = [&](int base) {
      return fmt::format("add.u32 x, t, {0}; st.shared.u32 [own], x; {1} ld.shared.u32 r, [other]; add.u32 r, r, {0};",
                         base, sync);
    };
    expect_lanes(sides(side(100), side(2000)), [](std::uint32_t lane) { return 2100 + (lane ^ 1); });
  }
}

TEST(Meetings, ABarrierReducesOverBothSides) {
  expect_lanes(sides("setp.lt.u32 q, t, 10; barrier.red.popc.u32 r, 0, q;",
                     "setp.lt.u32 q, t, 20; barrier.red.popc.u32 x, 0, q; mad.lo.u32 r, x, 100, t;"),
               [](std::uint32_t lane) { return lane % 2 == 0 ? 15 : 1500 + lane; });
}

TEST(Meetings, LanesMeetWithinCalls) {
  const auto call = [](const char* value) {
    return fmt::format(
        "{{ .param .b32 in; .param .b32 back; st.param.b32 [in], {}; call (back), total, (in); ld.param.b32 r, [back]; "
        "}}",
        value);
  };
  expect_lanes(
      sides(call("1"), call("t") + "add.u32 r, r, 1;"), [](std::uint32_t lane) { return 272 + lane % 2; },
      ".func (.param .b32 back) total(.param .b32 in) { .reg .b32 v; ld.param.b32 v, [in];"
      "redux.sync.add.u32 v, v, -1; st.param.b32 [back], v; ret; }");
}

TEST(Meetings, ALaneWaitsInALoopForAnother) {
  expect_lanes("st.volatile.shared.u32 [own], 0; bar.warp.sync -1;" +
                   sides("wait: ld.volatile.shared.u32 r, [own]; setp.eq.u32 q, r, 0; @q bra wait;",
                         "st.volatile.shared.u32 [other], t;"),
               [](std::uint32_t lane) { return lane % 2 == 0 ? lane + 1 : 0; });
}

TEST(Meetings, MasksServeWhereTheAbsentLanesMeetNobody) {
  const std::string body =
      "setp.ge.u32 q, t, 16; @q bra done; shfl.sync.bfly.b32 r, t, 1, 31, 0xffff; done: bar.sync 0;"
      "shfl.sync.bfly.b32 r, r, 2, 31, -1;";
  const KernelRun run = run_warp(body, {});
  EXPECT_THAT(isa::print_isa(run.compiled().program), Not(HasSubstr("sync_lanes")));
  EXPECT_EQ(run.values<std::uint32_t>("out")[0], 3);
  EXPECT_EQ(run_warp(body, {"mi100"}).values<std::uint32_t>("out")[0], 3);
}

TEST(Meetings, ABallotWithoutMembersHasEveryLaneAfterRetries) {
  const KernelRun run(from_isa(R"(launch {
        grid 1
        block 32
        out: u32[33]
      }
      kernel k(out: ptr) {
      again:
        seen = load.global.volatile.u32 [out + 128]
        next = add.u32 seen, 1
        old = atomic.cas.global.u32 [out + 128], seen, next
        lost = cmp.ne.u32 old, seen
        branch lost, again
        all = ballot !lost
        store.global.u32 [out + %thread.x*4], all
      })"),
                      {});
  EXPECT_EQ(run.values<std::uint32_t>("out")[0], ~0U);
}

TEST(LongChains, OfExitsNeedNoSpills) {
  std::string body = "mov.u32 y, t;";
  for (int exit = 0; exit < 1200; ++exit)
    body += fmt::format(
        "mad.lo.u32 y, y, 3, 1; mov.u32 r, {0}; add.u32 x, t, 1100; setp.eq.u32 q, x, {0}; @q bra done;", exit);
  for (const char* arch : {"h100", "mi100"}) {
    const KernelRun run = run_warp(body + "mov.u32 r, y; done:", {arch, 32});
    EXPECT_EQ(run.compiled().summary.scratch_bytes, 0) << arch;
    EXPECT_EQ(run.values<std::uint32_t>("out")[7], 1107) << arch;
  }
}

TEST(LongChains, OfExitsFromALoopGoWhereTheyShould) {
  std::string body = "mov.u32 y, 0; again:", targets;
  for (int exit = 0; exit < 100; ++exit) {
    body += fmt::format("add.u32 y, y, 1; mul.lo.u32 x, t, 9; setp.gt.u32 q, y, x; @q bra exit{};", exit % 7);
    if (exit < 7) targets += fmt::format("exit{0}: mad.lo.u32 r, y, 10, {0}; bra done;", exit);
  }
  body += "bra again;" + targets + "done:";
  for (const char* arch : {"h100", "mi100"}) {
    const std::vector<std::uint32_t> got = run_warp(body, {arch}).values<std::uint32_t>("out");
    for (std::uint32_t lane = 0; lane < 32; ++lane)
      EXPECT_EQ(got[lane], 10 * (9 * lane + 1) + 9 * lane % 100 % 7) << arch;
  }
}

TEST(Alloca, GivesEachThreadItsOwnBytesAndFaultsPastTheStack) {
  const auto summed = [](const std::string& bytes) {
    return fmt::format(
        ".reg .b64 u, v, size, mark; stacksave.u64 mark; mul.wide.u32 size, t, {}; add.u64 size, size, 4;"
        "alloca.u64 u, size, 16; alloca.u64 v, 4; st.local.u32 [u], t; st.local.u32 [v], 100;"
        "ld.local.u32 x, [u]; stackrestore.u64 mark; alloca.u64 w, 900, 16;"
        "setp.eq.u64 q, w, u; selp.u32 r, x, 0, q;",
        bytes);
  };
  EXPECT_EQ(run_warp(summed("8"), {}).values<std::uint32_t>("out")[31], 31);
  EXPECT_THAT(message_of<KernelFault>([&] { run_warp(summed("64"), {}); }), HasSubstr("local memory"));
}

}  // namespace
}  // namespace gpusim::sim::testing
