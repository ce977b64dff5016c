// The default mode, which may save time but must not change the answer.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::HasSubstr;

// `before` may set `turns`, the length of the block's loop. `key` holds each block's number.
Input looping(std::uint64_t blocks, const std::string& before, const std::string& after = "",
              const std::string& within = "") {
  return from_isa(fmt::format(R"(launch k {{
        grid {0}
        block 128
        key: u32[{0}], init = iota
        count: u32[1]
        out: u32[{0} * 128]
        table: u32[1 << 24]
      }}
      kernel k(key: ptr, count: ptr, out: ptr, table: ptr) {{
        shared banks: u32[1024]
        i = mad.u32 %block.x, 128, %thread.x
        x = mov.u32 i
        turns = mov.u32 40
        {1}
      again:
        x = mad.u32 x, x, 7
        {3}
        turns = sub.u32 turns, 1
        more = cmp.gt.i32 turns, 0
        branch more, again
        store.global.u32 [out + i*4], x
        {2}
      }})",
                              blocks, before, after, within));
}

Timing timed(const Input& input, const SimulateOptions& options) {
  return run_timed(input, {.arch = "h100", .max_regs = 255, .simulate = options}).timing;
}

Timing expect_near_full(const Input& input, double tolerance, const SimulateOptions& options = {}) {
  Timing own = timed(input, options);
  const Timing full = timed(input, {.mode = RunMode::Full, .threads = 2});
  EXPECT_NEAR(own.cycles.real() / full.cycles.real(), 1, tolerance) << own.mode_note;
  EXPECT_NEAR(static_cast<double>(own.wave_instructions) / static_cast<double>(full.wave_instructions), 1, tolerance);
  return own;
}

TEST(Census, ReuseBetweenBlocksIsThatOfTheWholeLaunch) {
  for (const Input& input : {timed_case("stencil3d", isa::Dim3{24, 16}), timed_case("sgemm_4x4", isa::Dim3{32, 12})}) {
    const Timing own = expect_near_full(input, 0.06), full = timed(input, {.mode = RunMode::Full, .threads = 2});
    EXPECT_EQ(own.mode, RunMode::Sampled);
    EXPECT_NEAR(static_cast<double>(own.counters.memory.dram_read_bytes) /
                    static_cast<double>(full.counters.memory.dram_read_bytes),
                1, 0.02);
  }
}

TEST(Census, ALongBlockIsFoundWhereverItIs) {
  for (const int block : {3, 2500, 4095}) {
    expect_near_full(
        looping(4096, fmt::format("own = load.global.u32 [key + %block.x*4]\n is_long = cmp.eq.u32 own, {}\n"
                                  "turns = select.u32 is_long, 3000, 40",
                                  block)),
        0.06);
  }
}

TEST(Census, ABlockIsLongByMoreThanItsInstructions) {
  const std::string last = "is_long = cmp.eq.u32 %block.x, 2111\n";
  for (const auto& [before, within] : std::initializer_list<std::pair<std::string, std::string>>{
           {"mask = select.u32 is_long, 0xFFFFE0, 0\n j = mov.u32 0",
            "j = mad.u32 j, 5, 40000\n j = and.b32 j, mask\n y = load.global.u32 [table + j*4]\n j = add.u32 j, y\n"
            "x = add.u32 x, y"},
           {"stride = select.u32 is_long, 32, 1\n j = and.b32 %thread.x, 31\n j = mul.u32 j, stride",
            "store.shared.volatile.u32 [banks + j*4], x"}})
    expect_near_full(looping(2112, last + before, "", within), 0.08);
}

TEST(Census, WorkThatGrowsAlongTheGridIsStillSampled) {
  EXPECT_EQ(expect_near_full(looping(9000, "turns = shr.u32 %block.x, 7"), 0.06).mode, RunMode::Sampled);
}

TEST(Census, BlocksThatShareWordsAreAllTimed) {
  const std::string tickets =
      "ticket = atomic.add.global.u32 [count], 1\n early = cmp.lt.u32 ticket, 9000\n turns = select.u32 early, 400, 40";
  const std::string neighbours = "j = xor.b32 i, 128\n x = load.global.u32 [out + j*4]";
  for (const std::string& before : {tickets, neighbours}) {
    const Timing timing = timed(looping(4096, before), {.threads = 2});
    EXPECT_EQ(timing.mode, RunMode::Full);
    EXPECT_THAT(timing.mode_note, HasSubstr("read what other blocks write"));
  }
}

TEST(Census, UpdatesInPlaceAndBlindAtomicsAreSampled) {
  for (const char* before : {"x = load.global.u32 [out + i*4]", "atomic.add.global.u32 [count], 1"})
    EXPECT_EQ(timed(looping(4096, before), {}).mode, RunMode::Sampled) << before;
}

TEST(Census, FindsTheFirstFaultOnAnyNumberOfThreads) {
  const Input input = looping(
      4096, "", "low = and.b32 %block.x, 1023\n bad = cmp.eq.u32 low, 777\n @bad store.global.u32 [count + 4], x");
  for (const unsigned threads : {1, 3})
    EXPECT_THAT(message_of<KernelFault>([&] { timed(input, {.threads = threads}); }), HasSubstr("block (777, 0, 0)"));
}

TEST(Census, GivesOneTimeOnAnyNumberOfThreads) {
  const Input input = timed_case("transpose_padded");
  EXPECT_EQ(timed(input, {.threads = 1}).cycles, timed(input, {.threads = 5}).cycles);
}

TEST(Census, NoBlockRunsTwice) {
  const Input input = looping(8,
                              "own = load.global.u32 [key + %block.x*4]\n x = load.global.u32 [key + own*4]\n barrier\n"
                              "store.global.u32 [key + %block.x*4], 1000");
  EXPECT_GT(timed(input, {}).cycles, Cycles(0));
}

constexpr std::uint64_t kLowLimit = 1'000'000;

TEST(VastLaunches, RegularRoundsAreLeftOutAndSaidToBe) {
  const std::string bounded = "past = cmp.ge.u32 i, 19999 * 128 + 5\n if past {\n return\n }";
  const Timing timing = expect_near_full(looping(20'000, bounded), 0.03, {.census_limit = kLowLimit});
  EXPECT_THAT(timing.mode_note, HasSubstr("went unchecked"));
}

TEST(VastLaunches, NothingIsLeftOutThatCouldChangeTheTime) {
  for (const char* before :
       {"is_long = cmp.eq.u32 %block.x, 17123\n turns = select.u32 is_long, 9000, 40",
        "low = and.b32 %block.x, 0x7FFF\n is_long = cmp.eq.u32 low, 17123\n turns = select.u32 is_long, 9000, 40",
        "own = load.global.u32 [key + %block.x*4]\n is_long = cmp.eq.u32 own, 17123\n turns = select.u32 is_long, "
        "9000, 40"}) {
    const Timing timing = timed(looping(20'000, before), {.threads = 2, .census_limit = kLowLimit});
    EXPECT_THAT(timing.mode_note, ::testing::Not(HasSubstr("unchecked"))) << before;
    EXPECT_GT(timing.cycles, Cycles(9000 * 10)) << before;
  }
}

TEST(VastLaunches, NothingIsLeftOutWhereTheRestAccessesMemoryOtherwise) {
  for (const char* index :
       {"late = shr.u32 %block.x, 14\n j = mul.u32 %thread.x, 64\n j = mul.u32 j, late", "j = min.u32 i, 1000000",
        "j = and.b32 i, 0x100000", "late = cmp.gt.u32 %block.x, 15000\n j = select.u32 late, i, %thread.x"}) {
    const Input input = looping(20'000, index + std::string("\n x = load.global.u32 [table + j*4]"));
    EXPECT_THAT(timed(input, {.threads = 2, .census_limit = kLowLimit}).mode_note,
                ::testing::Not(HasSubstr("unchecked")))
        << index;
  }
}

TEST(VastLaunches, BoxesAreCountedAmongTheFirstBlocks) {
  const isa::Dim3 grid{5, 4, 3};
  const GridBox box{{1, 1, 1}, {3, 2, 2}};
  for (std::uint64_t blocks = 1, within = 0; blocks <= grid.count(); ++blocks) {
    const std::uint64_t x = (blocks - 1) % 5, y = (blocks - 1) / 5 % 4, z = (blocks - 1) / 20;
    within += x >= 1 && x <= 3 && y >= 1 && y <= 2 && z >= 1 ? 1 : 0;
    EXPECT_DOUBLE_EQ(share_within({box}, grid, blocks) * static_cast<double>(blocks), static_cast<double>(within));
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
