// Sampling and threads, and how close the model stays to real GPUs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/config/load.hpp"
#include "sim/run/block_survey.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::HasSubstr;

Timing run_in(RunMode mode, const Input& input, unsigned threads = 1) {
  return run_timed(input, {.arch = "h100", .max_regs = 255, .simulate = {.mode = mode, .threads = threads}}).timing;
}

double ratio(std::uint64_t ours, std::uint64_t theirs) {
  return static_cast<double>(ours) / static_cast<double>(theirs);
}

void expect_sample_within(const Input& input, double tolerance) {
  const Timing full = run_in(RunMode::Full, input);
  const Timing sampled = run_in(RunMode::Sampled, input);
  EXPECT_EQ(sampled.mode, RunMode::Sampled);
  EXPECT_LT(10 * sampled.timed_blocks, full.timed_blocks);
  EXPECT_NEAR(ratio(sampled.cycles.count(), full.cycles.count()), 1, tolerance);
  EXPECT_NEAR(ratio(sampled.wave_instructions, full.wave_instructions), 1, tolerance);
  constexpr std::uint64_t kSlack = 1 << 20;
  EXPECT_NEAR(ratio(sampled.counters.memory.dram_read_bytes + kSlack, full.counters.memory.dram_read_bytes + kSlack), 1,
              0.2);
}

TEST(Sampling, UnevenBlocks) { expect_sample_within(timed_case("mandelbrot"), 0.1); }
TEST(Sampling, ReuseOfPanels) { expect_sample_within(timed_case("sgemm_4x4", isa::Dim3{32, 24}), 0.1); }
TEST(Sampling, ReuseOfHalos) { expect_sample_within(timed_case("stencil3d", isa::Dim3{24, 16}), 0.08); }
TEST(Sampling, OneBlockInTheLastRound) { expect_sample_within(timed_case("keccak", isa::Dim3{133}), 0.05); }
TEST(Sampling, AGridSmallerThanTheMachine) { expect_sample_within(timed_case("saxpy_4_warps", isa::Dim3{100}), 0.08); }

// `body` sees i, the thread's number in the grid.
Input on_grid(std::uint64_t blocks, std::uint64_t words, const std::string& body) {
  return from_isa(fmt::format(R"(launch k {{
        grid {}
        block 256
        data: u32[{}], init = random, seed = 1, min = 0, max = 0
      }}
      kernel k(data: ptr) {{
        i = mad.u32 %block.x, %block_size.x, %thread.x
        {}
      }})",
                              blocks, words, body));
}

TEST(Sampling, FewUnevenBlocksGetALargerDraw) {
  const auto timed_blocks = [](const std::string& trips) {
    return run_in(RunMode::Sampled, on_grid(264, 1, "left = " + trips + R"(
      loop {
        left = sub.i32 left, 1
        break if cmp.lt.i32 left, 0
      }
      store.global.u32 [data], left)"))
        .timed_blocks;
  };
  EXPECT_EQ(timed_blocks("or.b32 %block.x, 511"), 12);
  EXPECT_EQ(timed_blocks("mov.u32 %block.x"), 96);
}

TEST(Sampling, TilesOfTwoAxesInAGridOfOne) {
  // Bands of 8 by 16 tiles. The blocks of a column read one panel, and those of a row another.
  const Input input = on_grid(256, 32 << 16, R"(row = and.b32 %block.x, 7
      band = shr.u32 %block.x, 7
      row = mad.u32 band, 8, row
      column = shr.u32 %block.x, 3
      column = or.b32 column, 16
      left = mad.u32 row, 65536, %thread.x
      right = mad.u32 column, 65536, %thread.x
      sum = mov.u32 0
      repeat 4 {
        a = load.global.u32 [data + left*4]
        b = load.global.u32 [data + right*4]
        sum = mad.u32 a, b, sum
        left = add.u32 left, 256
        right = add.u32 right, 256
      }
      end if cmp.eq.u32 sum, 0
      store.global.u32 [data], sum)");
  const Arch arch = load_arch("h100");
  const Build build = build_kernel(arch, input);
  const LaunchPlan plan = resolve_launch(input.program, input.launch);
  StagedBuffers staged = stage_buffers(plan);
  staged.launch.module = stage_module(plan, build.compiled.program, staged.context);
  Execution execution(build.compiled.program, staged.context, staged.launch, silent_options(arch, {}));
  const BufferUse use = survey_blocks(arch, execution, [] {}).value().buffers.at(0);
  EXPECT_EQ(use.overlap[0], 0);
  EXPECT_NEAR(use.concurrent_overlap, 0.5, 0.01);
}

TEST(DirtyL2, IsWrittenBackAsTheKernelNeedsRoom) {
  constexpr std::uint64_t kGrid = 1 << 15;
  const Input input = on_grid(kGrid, kGrid * 256, R"(x = load.global.u32 [data + i*4]
      end if cmp.eq.u32 x, 0
      store.global.u32 [data], x)");
  const auto run = [&](L2Start start) {
    return run_timed(input, {.arch = "h100", .settings = {"l2.bytes=5242880"}, .simulate = {.l2_start = start}}).timing;
  };
  const Timing empty = run(L2Start::Empty), dirty = run(L2Start::Dirty);
  EXPECT_EQ(empty.counters.memory.dram_write_bytes, 0);
  // Seven ways of sixteen may be dirty.
  EXPECT_NEAR(ratio(dirty.counters.memory.dram_write_bytes, 5242880), 7.0 / 16, 0.02);
  EXPECT_EQ(dirty.counters.memory.dram_read_bytes, empty.counters.memory.dram_read_bytes);
}

TEST(Sampling, AVastGridCostsNoMoreThanALargeOne) {
  const auto streaming = [](std::uint64_t blocks) {
    return run_in(RunMode::Sampled,
                  on_grid(blocks, blocks * 256, "x = load.global.u32 [data + i*4]\n store.global.u32 [data + i*4], x"));
  };
  const Timing large = streaming(1 << 20);
  const Timing vast = streaming(1 << 23);
  EXPECT_NEAR(ratio(vast.timed_blocks, large.timed_blocks), 1, 0.01);
  EXPECT_NEAR(ratio(vast.cycles.count(), large.cycles.count()), 8, 0.3);
}

TEST(Sampling, BlocksThatWaitForEachOtherAreAllTimed) {
  const Timing timing = run_in(RunMode::Sampled, on_grid(64, 1, R"(atomic.add.global.u32 [data], 1
      again:
        seen = load.global.volatile.u32 [data]
        waits = cmp.lt.u32 seen, 64 * 256
        branch waits, again)"));
  EXPECT_EQ(timing.mode, RunMode::Full);
  EXPECT_THAT(timing.mode_note, HasSubstr("wait for one another"));
}

TEST(Sampling, AFewLongBlocksAreNotMissed) {
  const Timing timing = run_in(RunMode::Sampled, on_grid(300, 1, R"(left = mov.u32 200
      again:
        left = sub.u32 left, 1
        store.global.u32 [data], left
        is_early = cmp.lt.u32 i, left
        branch is_early, again)"));
  EXPECT_EQ(timing.mode, RunMode::Full);
  EXPECT_THAT(timing.mode_note, HasSubstr("times as long"));
}

TEST(Sampling, AtomicsOnOneLineStaySerial) {
  expect_sample_within(on_grid(2048, 32, "lane = and.b32 i, 31\n atomic.add.global.u32 [data + lane*4], 1"), 0.1);
}

TEST(Sampling, FindsAFaultInTheLastBlock) {
  const Input input = on_grid(5000, 5000 * 256 - 1, "store.global.u32 [data + i*4], i");
  EXPECT_THAT(message_of<KernelFault>([&] { run_in(RunMode::Sampled, input); }), HasSubstr("block (4999, 0, 0)"));
}

TEST(Sampling, AutoTimesASmallLaunchInFull) {
  EXPECT_EQ(run_in(RunMode::Auto, timed_case("saxpy", isa::Dim3{500})).mode, RunMode::Full);
  EXPECT_EQ(run_in(RunMode::Auto, timed_case("saxpy")).mode, RunMode::Sampled);
}

void expect_same_on_any_threads(const Input& input) {
  const Timing alone = run_in(RunMode::Full, input);
  for (const unsigned threads : {2, 5}) {
    const Timing shared = run_in(RunMode::Full, input, threads);
    EXPECT_EQ(shared.cycles, alone.cycles);
    EXPECT_EQ(shared.counters.wave_cycles, alone.counters.wave_cycles);
    EXPECT_EQ(shared.counters.memory.l2_read_hits, alone.counters.memory.l2_read_hits);
  }
}

TEST(Threads, ChangeNothing) { expect_same_on_any_threads(timed_case("transpose_padded", isa::Dim3{96, 16})); }

TEST(Threads, ChangeNothingWhereBlocksRace) {
  expect_same_on_any_threads(on_grid(300, 1 << 20, R"(x = load.global.u32 [data]
      store.global.u32 [data], i
      y = load.global.u32 [data + x*32 + 4]
      store.global.u32 [data + i*4 + 4], y)"));
}

TEST(Threads, FindTheSameFault) {
  const Input input = on_grid(300, 256 * 77, "store.global.u32 [data + i*4], i");
  const std::string alone = message_of<KernelFault>([&] { run_in(RunMode::Full, input); });
  EXPECT_THAT(alone, HasSubstr("data"));
  EXPECT_EQ(message_of<KernelFault>([&] { run_in(RunMode::Full, input, 4); }), alone);
}

TEST(Progress, AdvancesBeforeAnyBlockHasEnded) {
  std::vector<double> steps;
  const SimulateOptions options{.mode = RunMode::Full, .progress = [&](double done) { steps.push_back(done); }};
  run_timed(timed_case("keccak", isa::Dim3{264}), {"h100", {}, 255, options});
  EXPECT_TRUE(std::ranges::is_sorted(steps));
  EXPECT_THAT(steps, ::testing::Contains(::testing::DoubleNear(0.4, 0.2)));
  EXPECT_EQ(steps.back(), 1);
}

// A few cases, each bound by something else. tools/validate/validate.py runs them all.
TEST(Accuracy, StaysNearTheRealGpus) {
  const std::vector<std::string> cases{
      "saxpy",     "chase_dram",    "keccak", "transpose_padded", "constant_8_addresses", "texture",
      "sgemm_4x4", "black_scholes", "lbm",    "stride_32"};
  for (const std::string arch : {"h100", "h200"}) {
    double errors = 0;
    for (auto& row : read_table("corpus/" + arch + ".csv")) {
      if (row["budget"] != "255" || std::ranges::count(cases, row["case"]) == 0) continue;
      const Timing timing = run_timed(timed_case(row["case"]), {arch, {}, 255, {.mode = RunMode::Sampled}}).timing;
      const double error = std::abs(ratio(timing.cycles.count(), std::stoull(row["cycles"])) - 1);
      EXPECT_LT(error, 0.3) << row["case"] << " on " << arch;
      errors += error;
    }
    EXPECT_GT(errors, 0);
    EXPECT_LT(errors / static_cast<double>(cases.size()), arch == "h100" ? 0.07 : 0.1) << arch;
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
