// What each mechanism of the compiler is for, on a few lines each.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/analyse/spill_costs.hpp"
#include "sim/config/load.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using isa::CompileOptions;
using isa::Opcode;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

isa::Compiled compiled(const std::string& body, const std::string& arch, const CompileOptions& options = {},
                       const std::string& attributes = "") {
  const std::string text = fmt::format(
      "kernel k(p: ptr, n: u32) {} {{\nid = mov.u32 %thread.x\nat = mad_wide.u32 id, 4, p\n{}\n}}\n", attributes, body);
  return isa::compile(isa::parse_isa(text, "k.isa").program, load_arch(arch).target, options);
}

// That many loaded values stay live around `between`.
std::string holding(int count, const std::string& between = "barrier") {
  return fmt::format(
      "repeat i in 0..{0} {{\nv[i] = load.global.u32 [at + i * 4096]\n}}\n{1}\nrepeat i in 0..{0} {{\nstore.global.u32 "
      "[at + i * 4096], v[i]\n}}",
      count, between);
}

CompileOptions without(const std::string& mechanism, CompileOptions options = {}) {
  options.overrides.switches[mechanism] = false;
  return options;
}

int count_of(const isa::Compiled& result, Opcode opcode) {
  int count = 0;
  for_each_instruction(result.program.functions[0],
                       [&](const isa::Instruction& instruction) { count += instruction.opcode == opcode ? 1 : 0; });
  return count;
}

std::uint32_t budget_of(const isa::Compiled& result) { return result.program.allocated->max_regs; }

TEST(Sequences, FindAlignedPairsBesideTheirTemporariesAtTheLeastBudgets) {
  const std::string body = R"(
      g = load.global.f32 [at]
      repeat i in 0..6 {
          x[i] = load.global.f64 [at + i * 4096]
      }
      for step in 0..n {
          x[3] = div.f64 x[4], x[2]
          x[2] = div.f64 x[1], x[1]
          x[5] = div.f64 x[0], x[2]
          x[4] = div.f64 x[3], x[4]
          x[0] = div.f64 x[2], x[4]
          x[4] = div.f64 x[5], x[0]
          x[5] = div.f64 x[3], x[1]
          g = mad.f32 g, g, 1.0
      }
      store.global.f32 [at], g
      repeat i in 0..6 {
          store.global.f64 [at + i * 4096], x[i]
      })";
  for (const isa::Strategy strategy : {isa::Strategy::Vendor, isa::Strategy::Best, isa::Strategy::LinearScan}) {
    for (std::uint32_t budget = 24; budget < 32; ++budget) {
      const isa::Compiled result = compiled(body, "h100", {.max_regs = budget, .strategy = strategy, .check = true});
      EXPECT_LE(result.summary.vgprs, budget);
    }
  }
}

TEST(Budget, FollowsEachVendorsRules) {
  EXPECT_EQ(budget_of(compiled(holding(4), "h100", {.max_regs = 16})), 24U);
  EXPECT_THAT(compiled(holding(4), "h100", {.max_regs = 16}).notes, Contains(HasSubstr("raised to 24")));
  EXPECT_THAT(compiled(holding(4), "h100", {.block = isa::Dim3{1024}, .max_regs = 128}).notes,
              Contains(HasSubstr("lowered to 64")));
  EXPECT_EQ(budget_of(compiled(holding(4), "h100", {.block = isa::Dim3{256}, .min_blocks = 3})), 80U);
  EXPECT_EQ(budget_of(compiled(holding(4), "mi100", {.min_waves = 3})), 84U);
  EXPECT_EQ(budget_of(compiled(holding(4), "h100", {}, "[max_threads = 256, min_blocks = 4]")), 64U);
  EXPECT_EQ(budget_of(compiled(holding(4), "h100", {.max_regs = 96}, "[max_regs = 40]")), 96U);
  EXPECT_THAT(message_of<InputError>([] { compiled(holding(4), "mi100", {.min_waves = 11}); }),
              HasSubstr("at most 10"));
}

TEST(Budget, WithNoCapNothingSpillsAndTheStepIsKept) {
  const isa::Compiled result = compiled(holding(70), "h100");
  EXPECT_EQ(result.summary.scratch_bytes, 0U);
  EXPECT_EQ(budget_of(result), 80U);
}

TEST(Budget, TooSmallGivesTheMinimum) {
  const std::string body = "{a, b, c, d} = load.global.u64 [at]\nstore.global.u64 [at + 64], {d, c, b, a}";
  EXPECT_THAT(message_of<InputError>([&] { compiled(body, "toy", {.max_regs = 9}); }), HasSubstr("at least 10"));
  EXPECT_LE(compiled(body, "toy", {.max_regs = 10}).summary.vgprs, 10U);
}

TEST(Spills, BestSpillsExactlyTheExcess) {
  const auto frame = [](std::uint32_t budget) {
    return compiled(holding(62), "toy", without("remat", {.max_regs = budget, .strategy = isa::Strategy::Best}))
        .summary.scratch_bytes;
  };
  EXPECT_EQ(frame(64), 0U);
  EXPECT_EQ(frame(63), 4U);
  EXPECT_EQ(frame(54), 40U);
}

TEST(Spills, StayOutOfLoopsThatDoNotNeedTheValues) {
  const std::string loop =
      "x = mov.u32 id\nfor i in 0..n {\ny = load.global.u32 [at + x*4]\nz = mul.u32 y, y\nx = xor.b32 z, "
      "x\n}\nstore.global.u32 [at], x";
  const isa::Compiled result = compiled(holding(40, loop), "toy", {.max_regs = 24});
  ASSERT_GT(result.summary.scratch_bytes, 0U);
  for (const isa::SpilledValue& spilled : result.program.functions[0].spills)
    EXPECT_TRUE(spilled.loop_depth == 0 || spilled.route == isa::SpillRoute::Recomputed);
}

TEST(Spills, ReuseSlotsAndJoinNeighbours) {
  const std::string twice = holding(40) + "\nbarrier\n" + holding(40);
  EXPECT_LT(compiled(twice, "toy", {.max_regs = 24}).summary.scratch_bytes,
            compiled(twice, "toy", without("slot-reuse", {.max_regs = 24})).summary.scratch_bytes * 2 / 3);
  const std::string wide =
      "repeat i in 0..16 {\n{a[i], b[i], c[i], d[i]} = load.global.u32 [at + i * 4096]\n}\nbarrier\nrepeat i in 0..16 "
      "{\nstore.global.u32 [at + i * 4096], {a[i], b[i], c[i], d[i]}\n}";
  EXPECT_LT(2 * count_of(compiled(wide, "h100", {.max_regs = 32}), Opcode::Spill),
            count_of(compiled(wide, "h100", without("wide-spills", {.max_regs = 32})), Opcode::Spill));
}

TEST(Spills, GoToAgprsOrSharedMemoryFirst) {
  const isa::AllocationSummary to_agprs = compiled(holding(48), "mi100", {.max_regs = 32}).summary;
  EXPECT_EQ(to_agprs.scratch_bytes, 0U);
  EXPECT_GE(to_agprs.agprs, 16U);
  const isa::AllocationSummary to_scratch =
      compiled(holding(48), "mi100", without("agpr-spills", {.max_regs = 32})).summary;
  EXPECT_GE(to_scratch.scratch_bytes, 64U);
  EXPECT_GE(to_scratch.sgprs, to_agprs.sgprs + 4);
  const isa::AllocationSummary to_shared =
      compiled(holding(40), "h100", {.block = isa::Dim3{128}, .max_regs = 32}, "[spill_to_shared]").summary;
  EXPECT_EQ(to_shared.scratch_bytes, 0U);
  EXPECT_GE(to_shared.shared_spill_bytes, 8U * 4 * 128);
}

TEST(Spills, ScalarsGoToLanesAndPredicatesToVectors) {
  const std::string scalars =
      "repeat i in 0..60 {\ns[i] = load.global.readonly.u32 [p + i * 4]\n}\nbarrier\nrepeat i in 0..60 {\nid = mad.u32 "
      "id, id, s[i]\n}\nstore.global.u32 [at], id";
  const isa::Compiled lanes = compiled(scalars, "mi100", {.max_sgprs = 32});
  EXPECT_GT(count_of(lanes, Opcode::WriteLane), 28);
  EXPECT_EQ(lanes.summary.scratch_bytes, 0U);
  EXPECT_LE(lanes.summary.sgprs, 32U);
  EXPECT_GT(compiled(scalars, "mi100", without("lane-spills", {.max_sgprs = 32})).summary.scratch_bytes, 0U);
  const std::string predicates =
      "repeat i in 0..12 {\nc[i] = cmp.lt.u32 id, i + 1\n@c[i] store.global.u32 [at + i * 4], id\n}\nbarrier\nrepeat i "
      "in 0..12 {\n@c[i] store.global.u32 [at + i * 4], n\n}";
  const isa::Compiled moved = compiled(predicates, "h100");
  EXPECT_LE(moved.summary.predicates, 7U);
  EXPECT_THAT(moved.program.functions[0].spills,
              Contains(::testing::Field(&isa::SpilledValue::route, isa::SpillRoute::Vector)));
}

TEST(Spills, CheapValuesAreRecomputed) {
  const std::string body =
      "repeat i in 0..30 {\no[i] = mul.u32 id, 2 * i + 3\nstore.shared.u32 [o[i]], n\n}\nfor t in 0..n "
      "{\nbarrier\n}\nrepeat i in 0..30 {\nstore.shared.u32 [o[i]], id\n}";
  EXPECT_LE(compiled(body, "toy", {.max_regs = 16}).summary.scratch_bytes, 4U);
  EXPECT_GE(compiled(body, "toy", without("remat", {.max_regs = 16})).summary.scratch_bytes, 60U);
}

TEST(Banks, UniformValuesTakeNoVectorRegistersNorMasks) {
  const std::string body =
      "repeat i in 0..20 {\ns[i] = mul.u32 n, 2 * i + 3\n}\nfor t in 0..n {\nrepeat i in 0..20 {\ns[i] = xor.b32 s[i], "
      "t\nid = mad.u32 id, id, s[i]\n}\n}\nstore.global.u32 [at], id";
  const isa::Compiled with = compiled(body, "mi100");
  const isa::Compiled lacking = compiled(body, "mi100", without("uniformity"));
  EXPECT_LE(with.summary.vgprs + 20, lacking.summary.vgprs);
  EXPECT_EQ(count_of(with, Opcode::Park), 0);
  EXPECT_GT(count_of(lacking, Opcode::Park), 0);
}

TEST(Banks, ACounterReadAfterADivergentLoopIsEachLanesOwn) {
  const std::string text =
      "kernel k(out: ptr) {\nid = mov.u32 %thread.x\ni = mov.u32 0\nloop {\ni = add.u32 i, 3\nbreak if cmp.gt.u32 i, "
      "id\n}\nstore.global.u32 [out + id*4], i\n}";
  const std::vector<std::uint32_t> out =
      KernelRun(with_launch(isa::parse_isa(text, "k.isa").program, "k", 1, 64, {"out:u32[64]"}), {.arch = "mi100"})
          .values<std::uint32_t>("out");
  for (std::uint32_t id = 0; id < 64; ++id) EXPECT_EQ(out[id], id / 3 * 3 + 3);
}

TEST(Banks, AccumulatorsChooseTheirFile) {
  const std::string body =
      "repeat i in 0..4 {\nc[i] = mov.u32 0\n}\nfor t in 0..n {\na = load.global.u32 [at + t*4]\n"
      "{c[0], c[1], c[2], c[3]} = mma.m16n8k8.f32.f16 {a, id}, t, {c[0], c[1], c[2], c[3]}\n}\nstore.global.u32 [at], "
      "{c[0], c[1], c[2], c[3]}";
  EXPECT_GE(compiled(body, "mi100").summary.agprs, 4U);
  EXPECT_EQ(compiled(body, "mi300x", {.max_regs = 128}).summary.agprs, 0U);
  EXPECT_GE(
      compiled(body, "mi300x", {.max_regs = 128, .overrides = {.accumulators = isa::Accumulators::Agpr}}).summary.agprs,
      4U);
  EXPECT_THAT(message_of<InputError>([&] { compiled(body, "gtx1080"); }),
              AllOf(HasSubstr("k.isa:9"), HasSubstr("a matrix unit")));
}

const std::string kSumOfLoads =
    "sum = mov.f32 0.0\nrepeat i in 0..100 {\nx = load.global.f32 [at + i * 4096]\nsum = mad.f32 sum, sum, "
    "x\n}\nstore.global.f32 [at], sum";

TEST(Schedule, SpendsTheBudgetOnEarlyLoads) {
  const auto registers = [](const std::string& arch, const CompileOptions& options) {
    return compiled(kSumOfLoads, arch, options).summary.vgprs;
  };
  EXPECT_LE(registers("h100", {.overrides = {.schedule = isa::SchedulePolicy::Source}}), 8U);
  EXPECT_THAT(registers("h100", {}), AllOf(::testing::Gt(24U), ::testing::Le(32U)));
  EXPECT_THAT(registers("h100", {.max_regs = 64}), AllOf(::testing::Gt(56U), ::testing::Le(64U)));
  EXPECT_LE(registers("mi100", {.max_regs = 128}), 24U);
  EXPECT_GT(registers("mi100", {.max_regs = 128, .overrides = {.schedule = isa::SchedulePolicy::Ilp}}), 90U);
}

TEST(Schedule, GivesUpEarlyLoadsRatherThanSpill) {
  const std::string body =
      "repeat i in 0..60 {\nx[i] = load.global.f32 [at + i * 4096]\n}\nsum = mov.f32 0.0\nrepeat i in 0..60 {\nsum = "
      "mad.f32 sum, sum, x[i]\n}\nstore.global.f32 [at], sum";
  EXPECT_EQ(compiled(body, "h100", {.max_regs = 32}).summary.scratch_bytes, 0U);
  EXPECT_GT(compiled(body, "h100", {.max_regs = 32, .overrides = {.schedule = isa::SchedulePolicy::Source}})
                .summary.scratch_bytes,
            0U);
}

TEST(Schedule, ValuesSinkPastALoopToTheirUses) {
  const std::string body =
      "x = load.global.f32 [at]\nrepeat i in 0..20 {\ny[i] = mul.f32 x, i + 1.5\n}\nfor t in 0..n "
      "{\nbarrier\n}\nrepeat i in 0..20 {\nstore.global.f32 [at + i * 4096], y[i]\n}\nstore.global.f32 [at], x";
  const CompileOptions in_order{.overrides = {.schedule = isa::SchedulePolicy::Source}};
  const auto live_in_loop = [&](const CompileOptions& options) {
    int live = 0;
    const isa::Compiled result = compiled(body, "toy", options);
    for_each_instruction(result.program.functions[0], [&](const isa::Instruction& instruction) {
      live = instruction.opcode == Opcode::Barrier ? *instruction.live[0] : live;
    });
    return live;
  };
  EXPECT_LE(live_in_loop(in_order), 3);
  EXPECT_GE(live_in_loop(without("sinking", in_order)), 21);
}

TEST(Schedule, ALoadFollowsTheStoreToItsAddress) {
  const auto order_of = [](const std::string& store, const std::string& load) {
    const isa::Compiled result = compiled(
        fmt::format(
            "row = shl.b32 id, 4\nx = load.global.u32 [at]\n{} [row], x\ny = {} [row]\nstore.global.u32 [at], y", store,
            load),
        "h100");
    std::vector<Opcode> accesses;
    for_each_instruction(result.program.functions[0], [&](const isa::Instruction& instruction) {
      if (instruction.space == isa::Space::Shared) accesses.push_back(instruction.opcode);
    });
    return accesses;
  };
  EXPECT_THAT(order_of("store.shared.u32", "load_matrix.shared"),
              ::testing::ElementsAre(Opcode::Store, Opcode::LoadMatrix));
}

TEST(Schedule, NoSuffixFreesABarrier) {
  EXPECT_THAT(message_of<InputError>([] { compiled("barrier.const", "h100"); }), HasSubstr("takes no .const"));
  EXPECT_THAT(message_of<InputError>([] { compiled("fence.param", "h100"); }), HasSubstr("takes no .param"));
}

TEST(DeadCode, AShuffleThatOthersMayMeetStaysThoughNothingReadsIt) {
  EXPECT_EQ(count_of(compiled("x = shuffle.xor id, 1, 31, 0xFFFF", "h100"), Opcode::Shuffle), 1);
  EXPECT_EQ(count_of(compiled("x = shuffle.xor id, 1", "h100"), Opcode::Shuffle), 0);
}

TEST(Spills, ToSharedMemoryKeepTheRequiredBlock) {
  const isa::Compiled result =
      compiled(holding(40), "h100", {.max_regs = 32}, "[spill_to_shared, required_block = (32, 4)]");
  EXPECT_GT(result.summary.shared_spill_bytes, 0U);
  EXPECT_EQ(result.program.functions[0].directives.required_block, (isa::Dim3{32, 4}));
}

TEST(Assignment, SpreadsOperandsOverTheRegisterBanks) {
  const Arch arch = load_arch("toy", std::vector<std::string>{"issue.register_banks=4"});
  const std::string text =
      "kernel k(p: ptr) {\nrepeat i in 0..24 {\nv[i] = load.global.f32 [p + %thread.x*4 + i * 256]\n}\nbarrier\nrepeat "
      "i in 0..8 {\n"
      "x = mad.f32 v[i], v[i + 8], v[i + 16]\nstore.global.f32 [p + %thread.x*4 + i * 256], x\n}\n}";
  const auto conflicts = [&](CompileOptions options) {
    options.overrides.schedule = isa::SchedulePolicy::Source;
    int count = 0;
    const isa::Compiled result = isa::compile(isa::parse_isa(text, "k.isa").program, arch.target, options);
    for_each_instruction(result.program.functions[0], [&](const isa::Instruction& mad) {
      for (std::size_t i = 0; mad.opcode == Opcode::Mad && i < 3; ++i)
        count += mad.sources[i].index % 4 == mad.sources[(i + 1) % 3].index % 4 ? 1 : 0;
    });
    return count;
  };
  EXPECT_LT(3 * conflicts({}), conflicts(without("bank-aware")));
}

std::vector<std::int32_t> outputs_of(const std::string& body, std::uint32_t max_regs = 64) {
  const isa::Program program = isa::parse_isa("kernel k(n: u32, out: ptr) {\n" + body + "\n}", "k.isa").program;
  return KernelRun(with_launch(program, "k", 1, 1, {"4", "out:i32[64]"}), {.max_regs = max_regs})
      .values<std::int32_t>("out");
}

TEST(Locals, NarrowFieldsArePromotedToo) {
  const std::string body =
      "local s: u32[2]\nstore.local.u32 [s], 0\nstore.local.u8 [s + 1], 0xF0\nstore.local.u16 [s + 2], n\na = "
      "load.local.i8 [s + 1]\nb = load.local.u32 [s]\n";
  EXPECT_EQ(compiled(body + "store.global.u32 [at], {a, b}", "h100").summary.scratch_bytes, 0U);
  const std::vector<std::int32_t> out = outputs_of(body + "store.global.u32 [out], {a, b}");
  EXPECT_EQ(out[0], -16);
  EXPECT_EQ(out[1], 0x4F000);
}

TEST(Locals, AnOverrunFaultsEvenWhereSpillsLieBehind) {
  const std::string body =
      "local s: u32[4]\nat = mad_wide.u32 %thread.x, 4, out\nrepeat i in 0..40 {\nv[i] = load.global.u32 [at + i * "
      "4]\n}\nstore.local.u32 [s + n*4], 1\nbarrier\nrepeat i in 0..40 {\nstore.global.u32 [at + i * 4], v[39 - i]\n}";
  EXPECT_THAT(message_of<KernelFault>([&] { outputs_of(body, 24); }), HasSubstr("16 bytes of local memory"));
}

TEST(Loops, ANegativeStepCountsDown) {
  EXPECT_EQ(
      outputs_of(
          "sum = mov.u32 0\nfor i in n..0 step -1 {\nsum = mad.u32 sum, 10, i\n}\nstore.global.u32 [out], sum")[0],
      4321);
}

TEST(Mechanisms, AreAllInTheManual) {
  const std::string manual = read_text_file(GPUSIM_SOURCE_DIR "/docs/reference/allocator.md");
  for (const isa::Switch& entry : isa::kSwitches) {
    const std::string row = fmt::format("| `{}` | {} |", entry.name, entry.meaning);
    EXPECT_NE(manual.find(row), std::string::npos) << row;
  }
}

TEST(Unroll, IsALever) {
  const std::string body =
      "sum = mov.u32 0\nfor i in 0..n {\nx = load.global.u32 [at + i*4096]\nsum = add.u32 sum, x\n}\nstore.global.u32 "
      "[at], sum";
  const auto loads = [&](std::uint32_t copies) {
    return count_of(compiled(body, "gtx1080", {.overrides = {.unroll = copies}}), Opcode::Load);
  };
  EXPECT_EQ(loads(1), 1);
  EXPECT_EQ(loads(8), 9);
}

Input workload(const std::string& name, const InputOptions& options = {}) {
  return load_input(std::vector{std::filesystem::path(GPUSIM_SOURCE_DIR) / "workloads" / name}, options);
}

TEST(Workloads, AllocatedTextRunsToTheSameCycle) {
  for (const char* name : {"h100", "mi100"}) {
    const Arch arch = load_arch(name);
    Input input = workload("stencil.isa", {.defines = {{"HEIGHT", "32"}}});
    const Build direct = build_kernel(arch, input, {{.max_regs = 24}});
    const Timing first = simulate(arch, direct, resolve_launch(input.program, input.launch));
    input.program = isa::parse_isa(isa::print_isa(direct.compiled.program), "out.isa").program;
    EXPECT_EQ(simulate(arch, build_kernel(arch, input), resolve_launch(input.program, input.launch)).cycles,
              first.cycles);
  }
}

TEST(Workloads, SpillCostsAddUpToTheRunsOwn) {
  const Arch arch = load_arch("toy");
  const Input input = workload("gather.isa", {.defines = {{"THREADS", "1024"}, {"STEPS", "4"}}});
  const Build build = build_kernel(arch, input, {{.max_regs = 32}});
  SpillCosts costs(build.compiled.program);
  const Timing timing =
      simulate(arch, build, resolve_launch(input.program, input.launch), {.mode = RunMode::Full, .observer = &costs});
  double lost = 0;
  for (const SpillCost& cost : costs.costs(&timing)) lost += cost.wave_cycles;
  EXPECT_GE(lost, 0.99 * timing.counters.cycles_in(Activity::Spill).real());
  EXPECT_LE(lost, (timing.counters.cycles_in(Activity::Spill) + timing.counters.cycles_in(Activity::Issue)).real());
}

}  // namespace
}  // namespace gpusim::sim::testing
