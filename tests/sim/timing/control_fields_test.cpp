// Imported code issues by its control fields and its register numbers.
#include <gmock/gmock.h>

#include "tests/support/sass.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using Body = std::vector<SassLine>;

std::int64_t cycles_of_loop(Body body, int rounds, const std::vector<std::string>& settings) {
  body.insert(body.begin(), {{"LDC.64 R2, c[0x0][0x210]"}, {fmt::format("MOV R1, {:#x}", rounds)}, {".L_x_0:"}});
  body.insert(body.end(),
              {{"IADD3 R1, R1, -0x1, RZ"}, {"ISETP.NE.AND P0, PT, R1, RZ, PT"}, {"@P0 BRA `(.L_x_0)"}, {"EXIT"}});
  return static_cast<std::int64_t>(
      run_timed(from_sass(body), {.arch = "h100", .settings = settings}).timing.cycles.count());
}

// What the body adds to a round of one warp, once the caches are warm.
std::int64_t cycles_of(const Body& body, const std::vector<std::string>& settings = {}) {
  const auto round = [&](const Body& own) {
    return (cycles_of_loop(own, 20, settings) - cycles_of_loop(own, 10, settings)) / 10;
  };
  return round(body) - round({});
}

TEST(ControlFields, TheStallCountPartsAnInstructionFromTheNext) {
  EXPECT_EQ(cycles_of({{"NOP", 1}}), 1);
  EXPECT_EQ(cycles_of({{"NOP", 6}}), 6);
  EXPECT_EQ(cycles_of({{"NOP", 7}}), 7);
}

TEST(ControlFields, AYieldGivesUpOneCycleThatAStallMayCover) {
  EXPECT_EQ(cycles_of({{"NOP", 1, true}}), 2);
  EXPECT_EQ(cycles_of({{"NOP", 2, true}}), 2);
}

TEST(ControlFields, OnlyTheCountersInTheMaskAreWaitedFor) {
  const auto then_wait = [](std::uint64_t mask) {
    return cycles_of({{.text = "LDG.E R5, [R2]", .stall = 1, .write_counter = 3},
                      {.text = "NOP", .stall = 10, .wait_mask = mask},
                      {.text = "NOP", .stall = 1, .wait_mask = 1 << 3}});
  };
  EXPECT_EQ(then_wait(1 << 3), then_wait(0) + 10);
  EXPECT_EQ(then_wait(0b110111), then_wait(0));
}

TEST(ControlFields, AReadCounterFallsBeforeTheStoreIsDone) {
  const Body body{{.text = "STG.E [R2], R4", .stall = 1, .read_counter = 0},
                  {.text = "NOP", .stall = 1, .wait_mask = 1}};
  EXPECT_EQ(cycles_of(body, {"issue.source_release=41"}), cycles_of(body, {"issue.source_release=40"}) + 1);
}

// Long runs, so that the banks' window is full. The figure is for each instruction.
std::int64_t cycles_each(const std::string& text, const std::vector<std::string>& settings = {}) {
  return (cycles_of(Body(16, {text, 1}), settings) - cycles_of(Body(8, {text, 1}), settings)) / 8;
}

TEST(RegisterBanks, EachServesOneReadACycle) {
  EXPECT_EQ(cycles_each("FADD R8, R4, R5"), 1);
  EXPECT_EQ(cycles_each("FADD R8, R4, R6"), 2);
  EXPECT_EQ(cycles_each("FFMA R8, R4, R5, R6"), 2);
  EXPECT_EQ(cycles_each("FFMA R8, R4, R6, R10"), 3);
}

TEST(Pipes, HalfArithmeticTakesTwoPipesAtHalfItsRate) {
  const SassLine plain{"HADD2 R8, R4, R5", 1}, on_matrix{"HFMA2.MMA R9, R6, R7, RZ", 1};
  const auto pairs = [](const SassLine& first, const SassLine& second) {
    Body body;
    for (int pair = 0; pair < 8; ++pair) body.insert(body.end(), {first, second});
    return cycles_of(body);
  };
  EXPECT_EQ(cycles_each(plain.text), 2 * cycles_each(plain.text, {"issue.splits_halves=false"}));
  EXPECT_NEAR(pairs(plain, plain), 2 * pairs(plain, on_matrix), 2);
}

TEST(Pipes, AWideProductHoldsItsSimd) {
  const Body body{{"IMAD.WIDE R8, R4, R5, RZ", 1}, {"NOP", 1}};
  EXPECT_EQ(cycles_of(body, {"issue.wide_mul_stall=3"}), cycles_of(body, {"issue.wide_mul_stall=0"}) + 3);
  const Body two{body[0], {"NOP", 15}, body[0], body[1]};
  EXPECT_EQ(cycles_of(two, {"issue.wide_mul_stall=2.5"}), cycles_of(two, {"issue.wide_mul_stall=2"}) + 1);
}

TEST(Pipes, AnAccessTakesIssueSlotsForItsRegisters) {
  const Body body{{"STG.E.128 [R2], R4", 1}, {"NOP", 1}};
  EXPECT_EQ(cycles_of(body, {"issue.access_register_stall=1"}), cycles_of(body, {"issue.access_register_stall=0"}) + 5);
}

TEST(ControlFields, RejoiningHoldsTheWave) {
  const Body body{{"BSSY B0, `(.L_x_1)", 1}, {"BSYNC B0", 5}, {".L_x_1:"}, {"NOP", 1}};
  EXPECT_EQ(cycles_of(body, {"issue.rejoin_latency=9"}), cycles_of(body, {"issue.rejoin_latency=8"}) + 1);
}

TEST(RegisterBanks, TheReuseCacheSparesReads) {
  EXPECT_EQ(cycles_each("FFMA R8, R4.reuse, R6, R10"), 2);
  EXPECT_EQ(cycles_each("FFMA R8, R4.reuse, R6.reuse, R10"), 1);
  EXPECT_EQ(cycles_each("FFMA R8, R4.reuse, R6.reuse, R10", {"issue.operand_reuse=false"}), 3);
}

}  // namespace
}  // namespace gpusim::sim::testing
