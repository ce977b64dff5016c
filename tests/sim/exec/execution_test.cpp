// Control flow, calls and faults, on small PTX kernels.
#include <gmock/gmock.h>

#include <cmath>

#include "isa/front/ptx/ptx.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

// Each thread runs `body` with its number in t, and stores r in its own word of `out`, at address a.
KernelRun run_body(const std::string& body, std::uint32_t threads, const std::string& before = "",
                   const RunOptions& options = {}) {
  const std::string text = ".version 8.0 .target sm_80 .address_size 64 " + before + R"( .entry k(.param .u64 out) {
    .reg .b32 t, r, x; .reg .b64 a, w; .reg .pred p, q;
    mov.u32 t, %tid.x; ld.param.u64 a, [out]; mad.wide.u32 a, t, 4, a;
    )" + body + " st.global.u32 [a], r; }";
  return KernelRun(
      with_launch(isa::parse_ptx(text, "k.ptx"), "k", 1, threads, {"out:u32[" + std::to_string(threads) + "]"}),
      options);
}

Words results_of(const std::string& body, std::uint32_t threads, const std::string& before = "") {
  Words words = run_body(body, threads, before).values<std::uint32_t>("out");
  EXPECT_EQ(run_body(body, threads, before, {"mi100", 24}).values<std::uint32_t>("out"), words) << "on waves of 64";
  return words;
}

std::string fault_of(const std::string& body, const std::string& before = "") {
  return message_of<KernelFault>([&] { run_body(body, 64, before); });
}

Input input_named(const std::string& name, const InputOptions& options = {}) {
  const std::filesystem::path file = data_file("inputs/" + name);
  return load_input({&file, 1}, options);
}

TEST(Execution, BranchesByIndex) {
  EXPECT_THAT(results_of("rem.u32 x, t, 3; table: .branchtargets A, B, C; brx.idx x, table;"
                         "A: add.u32 r, r, 1; B: add.u32 r, r, 10; C: add.u32 r, r, 100;",
                         4),
              ElementsAre(111, 110, 100, 111));
}

TEST(Execution, KeepsLabelsAndRegistersToTheirScopes) {
  const std::string count_down =
      "{ .reg .b32 x; add.u32 x, t, 1; again: add.u32 r, r, 2; sub.u32 x, x, 1; setp.ne.u32 p, x, 0; @p bra again; }";
  EXPECT_THAT(results_of("mov.u32 x, 100;" + count_down + count_down + "add.u32 r, r, x;", 3),
              ElementsAre(104, 108, 112));
}

TEST(Execution, StopsAnUnrolledLoopThatEndsOnAWholeRun) {
  EXPECT_THAT(
      results_of("add.u32 x, t, 3; again: add.u32 r, r, 2; add.s32 x, x, -1; setp.ne.u32 p, x, 0; @p bra again;", 6),
      ElementsAre(6, 8, 10, 12, 14, 16));
}

TEST(Execution, GuardsInstructionsThatBecomeSeveral) {
  EXPECT_THAT(
      results_of(
          "setp.ne.u32 p, t, 1; mov.u32 r, 50; @p sad.u32 r, t, 7, r; @p setp.eq.u32 p|q, t, 0; @q add.u32 r, r, 1000;",
          3),
      ElementsAre(57, 50, 1055));
}

TEST(Execution, HasVectorAndWideRegisters) {
  EXPECT_THAT(
      results_of(".reg .v2 .b32 v; .reg .b128 quad; .local .align 16 .b8 cell[16]; mov.u32 v.x, t; mov.u32 v.y, 5; "
                 "st.local.v2.b32 [cell + 8], v;"
                 "ld.local.b128 quad, [cell]; mov.b128 {_, w}, quad; mov.b64 {r, x}, w; mad.lo.u32 r, x, 10, r;",
                 2),
      ElementsAre(50, 51));
}

TEST(Execution, PassesParametersInRegistersAndByAddress) {
  const std::string functions = R"(
    .func (.reg .b64 twice) widen(.reg .b32 n) { mul.wide.u32 twice, n, 2; }
    .func (.param .b32 item) pick(.param .align 4 .b8 items[8], .param .b32 index) {
      .reg .b32 i; .reg .b64 at;
      ld.param.b32 i, [index]; mov.u64 at, items; mad.wide.u32 at, i, 2, at; ld.local.u16 i, [at]; st.param.b32 [item], i; })";
  EXPECT_THAT(results_of(R"({ .param .align 4 .b8 items[8]; .param .b32 index, item;
      st.param.v2.b16 [items], {3, 5}; st.param.b16 [items + 4], 7; st.param.b32 [index], t;
      call (item), pick, (items, index); ld.param.b32 r, [item]; }
      setp.ne.u32 p, t, 1; cvt.u64.u32 w, r; @p call (w), widen, (r); cvt.u32.u64 r, w;)",
                         3, functions),
              ElementsAre(6, 5, 14));
}

TEST(Execution, SendsEachLanesGenericAddressToItsOwnSpace) {
  EXPECT_THAT(
      results_of(".shared .b32 cell; .local .b32 own; st.shared.b32 [cell], 20; st.local.b32 [own], 30; cvta.const.u64 "
                 "w, fixed;"
                 "setp.eq.u32 p, t, 1; @p cvta.shared.u64 w, cell; setp.eq.u32 p, t, 2; @p cvta.local.u64 w, own;"
                 "ld.b32 r, [w]; isspacep.shared p, w; @p add.u32 r, r, 1;",
                 3, ".const .b32 fixed = 10;"),
      ElementsAre(10, 21, 30));
}

TEST(Execution, ArrivalsOfWarpsThatHaveEndedDoNotFillABarrierEarly) {
  const std::string body = R"(.shared .b32 cell; setp.lt.u32 p, t, 32; @!p bra rest; bar.arrive 1, 96; exit;
    rest: setp.ge.u32 p, t, 64; @p st.shared.b32 [cell], 9; bar.sync 1, 96; ld.shared.b32 r, [cell];)";
  const Words words = run_body(body, 96).values<std::uint32_t>("out");
  EXPECT_THAT(Words(words.begin() + 32, words.end()), Each(9));
}

TEST(Execution, CountsBitsThroughTheMatrixUnit) {
  const std::string product = "mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.";
  EXPECT_THAT(run_body(product + "and.popc {r, x}, {0xFF}, {0x3F0}, {1, 1};", 32).values<std::uint32_t>("out"),
              Each(1 + 4 * 4));
  EXPECT_THAT(run_body(product + "xor.popc {r, x}, {0xFF}, {0x3F0}, {1, 1};", 32).values<std::uint32_t>("out"),
              Each(1 + 4 * 6));
}

TEST(Execution, RefusesOnlyWhatTheKernelReaches) {
  const std::string functions = ".func far() { tcgen05.wait::ld.sync.aligned; }";
  EXPECT_THAT(results_of("mov.u32 r, 1;", 1, functions), ElementsAre(1));
  EXPECT_THAT(message_of<InputError>([&] { run_body("call far; st.bulk [0], 64, 0;", 1, functions); }),
              AllOf(HasSubstr("k.ptx:1:"), HasSubstr("tcgen05.wait"), HasSubstr("st.bulk")));
  EXPECT_THAT(message_of<InputError>([&] { run_body("call missing;", 1, ".extern .func missing();"); }),
              HasSubstr("missing"));
}

TEST(Execution, NamesFunctionsAsTheirAuthorsDid) {
  EXPECT_THAT(message_of<InputError>([&] { run_body("call _ZN4demo4stepEv;", 1, ".extern .func _ZN4demo4stepEv();"); }),
              HasSubstr("'demo::step()' is used but not defined"));
}

TEST(Faults, SayWhoTouchedWhat) {
  EXPECT_THAT(fault_of("ld.global.u32 r, [a + 2];"),
              AllOf(HasSubstr("k.ptx:4"), HasSubstr("thread 0"), HasSubstr("misaligned"), HasSubstr("'out'")));
  EXPECT_THAT(fault_of("ld.global.u32 r, [a + -8];"), HasSubstr("8 bytes before the start of 'out'"));
  EXPECT_THAT(fault_of("ld.u32 r, [w];"), HasSubstr("null pointer"));
  EXPECT_THAT(fault_of(".shared .b8 tile[40]; mov.u32 x, tile; add.u32 x, x, t; ld.shared.u8 r, [x];"),
              HasSubstr("bytes of shared memory"));
  EXPECT_THAT(fault_of("setp.eq.u32 p, t, 37; @p trap;"), AllOf(HasSubstr("thread 37"), HasSubstr("trap")));
}

TEST(Faults, SpareWidenedAtomicsAtTheEndOfABuffer) {
  const auto halves_after = [](const std::string& body) {
    const std::string text = ".version 8.0 .target sm_80 .address_size 64 .entry k(.param .u64 out) {" +
                             (".reg .b32 r; .reg .b64 a; ld.param.u64 a, [out];" + body) + "}";
    return KernelRun(with_launch(isa::parse_ptx(text, "k.ptx"), "k", 1, 1, {"out:u16[3]"}))
        .values<std::uint16_t>("out");
  };
  const auto failure_of = [&](const std::string& body) { return message_of<KernelFault>([&] { halves_after(body); }); };
  const std::string load = "ld.global.u32 r, [a + 4];";
  EXPECT_THAT(halves_after(load + "atom.global.cas.b32 r, [a + 4], r, 7;"), ::testing::ElementsAre(0, 0, 7));
  EXPECT_THAT(failure_of(load + "atom.global.cas.b32 r, [a + 4], r, 0x10007;"), HasSubstr("byte 4 of 'out'"));
  EXPECT_THAT(failure_of(load + "st.global.u32 [a], r;"), HasSubstr("reads 4 bytes"));
}

TEST(Faults, SpareShufflesWhoseAbsentLanesGoOn) {
  const std::string body =
      "setp.lt.u32 p, t, 2; @p shfl.sync.down.b32 r, t, 1, 31, -1; add.u32 r, r, 5;"
      "shfl.sync.bfly.b32 r, r, 2, 31, -1;";
  for (const char* arch : {"gtx1080", "mi100"})
    EXPECT_THAT(run_body(body, 4, "", {arch}).values<std::uint32_t>("out"), ElementsAre(5, 5, 6, 5)) << arch;
}

TEST(Faults, EndKernelsThatWouldNotEnd) {
  EXPECT_THAT(fault_of("spin: ld.volatile.global.u32 r, [a]; setp.eq.u32 p, r, 0; @p bra spin;"),
              HasSubstr("deadlock"));
  EXPECT_THAT(fault_of("count: add.u32 r, r, 2; setp.ne.u32 p, r, 1; @p bra count;"), HasSubstr("--max-instructions"));
  EXPECT_THAT(fault_of("call f;", ".func f() { call f; }"), HasSubstr("nests calls"));
}

TEST(Inputs, DirectivesSetTheBudgetAndTheBlock) {
  const Input input = input_named("directives.yaml");
  const KernelRun run(input, {.max_regs = std::nullopt});
  const Words out = run.values<std::uint32_t>("out");
  for (std::uint32_t i = 0; i < 64; ++i) EXPECT_EQ(out[i], 3 * i + 1);
  EXPECT_THAT(run.compiled().budget_origin, HasSubstr(".maxnreg"));
  EXPECT_THAT(message_of<InputError>([] { KernelRun(input_named("directives.yaml", {.block = isa::Dim3{32}})); }),
              HasSubstr("requires 64 threads"));
}

TEST(Inputs, SineOfLargeAnglesIsAccurate) {
  const KernelRun run(input_named("sine.yaml"), {.max_regs = std::nullopt});
  const std::vector<double> out = run.values<double>("out");
  for (int i = 0; i < 32; ++i) EXPECT_NEAR(out[i], std::sin(1e15 * i), 1e-12);
}

TEST(Inputs, SineUsesALocalArrayAndNoSpills) {
  const KernelRun run(input_named("sine.yaml"), {.max_regs = std::nullopt});
  EXPECT_GT(run.compiled().summary.array_bytes, 0);
  EXPECT_EQ(run.compiled().summary.spill_store_bytes, 0);
}

TEST(Inputs, FaultsAreDiagnosed) {
  const auto fault = [](const char* name) {
    return message_of<KernelFault>([&] { KernelRun(input_named(name), {}); });
  };
  EXPECT_THAT(KernelRun(input_named("lane_lock.yaml")).values<int>("counter"), ElementsAre(32));
  EXPECT_THAT(message_of<KernelFault>([&] { KernelRun(input_named("lane_lock.yaml"), {"gtx1080"}); }),
              AllOf(HasSubstr("lanes 1-31"), HasSubstr("lane 0 waiting"), HasSubstr("faults.cu")));
  EXPECT_THAT(fault("crossed_barriers.yaml"), AllOf(HasSubstr("warp 0 of block (0, 0, 0) waits at barrier 1"),
                                                    HasSubstr("warp 1 of block (0, 0, 0) waits at barrier 2")));
  EXPECT_THAT(fault("one_past_the_end.yaml"),
              AllOf(HasSubstr("faults.cu:16"), HasSubstr("thread 31"), HasSubstr("just past the end of 'out'")));
}

TEST(Inputs, KernelsAreListedAndChosenByPlainName) {
  EXPECT_THAT(message_of<InputError>([] { input_named("faults.ptx"); }), HasSubstr("demo::scale<2>(float*)"));
  EXPECT_EQ(input_named("faults.ptx", {.kernel = "demo::scale<3>"}).launch.kernel, "_ZN4demo5scaleILi3EEEvPf");
  EXPECT_THAT(message_of<InputError>([] { input_named("faults.ptx", {.kernel = "scale"}); }),
              HasSubstr("names 2 kernels"));
  EXPECT_THAT(message_of<InputError>([] { input_named("faults.ptx", {.kernel = "lane_lok"}); }),
              HasSubstr("did you mean 'lane_lock'?"));
}

}  // namespace
}  // namespace gpusim::sim::testing
