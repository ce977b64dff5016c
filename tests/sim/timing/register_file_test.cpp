// The register file's latency, ports and counts. On `toy` a wave issues one instruction a cycle, arithmetic takes 4,
// and operands have a window of 3 to leave the 4 banks.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/config/load.hpp"
#include "tests/support/sass.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using Keys = std::vector<std::string>;

// `body` is allocated code; param[0] is a buffer.
Timing run_on_toy(const std::string& body, const Keys& keys = {}, int waves = 1) {
  const std::string text = fmt::format(R"(allocated "toy" [wave_size = 64, max_regs = 64]
      launch k {{
        grid 1
        block {}
        data: u32[1024]
      }}
      kernel k(data: u64 @ 0) [shared_bytes = 1024] {{
        {}
        end
      }})",
                                       64 * waves, body);
  return run_timed(from_isa(text), {.settings = keys}).timing;
}

std::uint64_t toy_cycles(const std::string& body, const Keys& keys = {}) {
  return run_on_toy(body, keys).cycles.count();
}

Timing run_sass(std::vector<SassLine> body, const Keys& keys = {}) {
  body.push_back({"EXIT"});
  return run_timed(from_sass(body), {.arch = "h100", .settings = keys}).timing;
}

Keys latency_of(int cycles) { return {fmt::format("register_file.read_latency={}", cycles)}; }

// So many independent additions; `second` is the register beside v1.
std::string additions_of(int count, int second, int result_step = 1) {
  std::string body;
  for (int i = 0; i < count; ++i) body += fmt::format("v{} = add.f32 v1, v{}\n", 8 + i * result_step, second);
  return body;
}

TEST(ReadLatency, DelaysTheResultOfEachInstructionThatReadsVectorRegisters) {
  const std::string chain = "v0 = mov.u32 1\n v0 = add.u32 v0, 1\n v0 = add.u32 v0, 1\n v0 = add.u32 v0, 1";
  EXPECT_EQ(toy_cycles(chain, latency_of(0)), 3 * 4 + 2);
  EXPECT_EQ(toy_cycles(chain, latency_of(1)), 3 * 4 + 2 + 2);
  EXPECT_EQ(toy_cycles(chain, latency_of(2)), 3 * 4 + 2 + 4);
  const std::string scalar = "s0 = mov.u32 1\n s0 = add.u32 s0, 1\n s0 = add.u32 s0, 1";
  EXPECT_EQ(toy_cycles(scalar, latency_of(9)), toy_cycles(scalar));
}

TEST(ReadLatency, IsHiddenByIndependentWork) {
  // The result is needed 6 cycles after its issue.
  const std::string body = additions_of(6, 2) + "v0 = add.f32 v8, 1.0";
  EXPECT_EQ(toy_cycles(body, latency_of(2)), 8);
  EXPECT_EQ(toy_cycles(body, latency_of(3)), 9);
}

TEST(ReadLatency, DelaysALoadByItsAddress) {
  for (const std::string load : {"v[2:3] = mov.u64 param[0]\n v0 = load.global.u32 [v[2:3]]\n",
                                 "v2 = mov.u32 0\n v0 = load.shared.u32 [v2]\n"}) {
    const std::string body = load + "v0 = add.u32 v0, 1";
    EXPECT_EQ(toy_cycles(body, latency_of(1)), toy_cycles(body) + 1) << load;
  }
  const std::string uniform = "s[0:1] = mov.u64 param[0]\n v0 = load.global.u32 [s[0:1]]\n v0 = add.u32 v0, 1";
  EXPECT_EQ(toy_cycles(uniform, latency_of(1)), toy_cycles(uniform));
}

TEST(ReadLatency, OutlastsStallCountsThatHaveNoSlack) {
  const auto added = [](std::uint8_t stall, int latency, const std::string& next = "FADD R9, R8, R5") {
    const std::vector<SassLine> body{{"FADD R8, R4, R5", stall}, {next, 1}};
    return (run_sass(body, latency_of(latency)).cycles - run_sass(body).cycles).count();
  };
  EXPECT_EQ(added(4, 1), 1);
  EXPECT_EQ(added(6, 2), 0);
  EXPECT_EQ(added(6, 3), 1);
  // Where the compiler counts on a shorter latency than the architecture file has, that holds.
  EXPECT_EQ(added(2, 1), 1);
  EXPECT_EQ(added(4, 20, "FADD R9, R6, R5"), 0);
}

TEST(ReadPorts, StallOnceTheReadsOutlastTheWindow) {
  // v1 and v5 share a bank, which falls a cycle further behind with each addition.
  const Keys one{"register_file.read_ports=1"};
  EXPECT_EQ(toy_cycles(additions_of(2, 5), one), 2 + 1);
  EXPECT_EQ(toy_cycles(additions_of(3, 5), one), 3 + 1 + 1);
  EXPECT_EQ(toy_cycles(additions_of(10, 5), one), 10 + 1 + 8);
  EXPECT_EQ(run_on_toy(additions_of(10, 5), one).counters.cycles_in(Activity::RegisterBank).count(), 8);
  EXPECT_EQ(toy_cycles(additions_of(10, 2), one), 10 + 1);
  EXPECT_EQ(toy_cycles(additions_of(10, 5), {"register_file.read_ports=2"}), 10 + 1);
  EXPECT_EQ(toy_cycles(additions_of(10, 5), {one[0], "register_file.banks=8"}), 10 + 1);
  EXPECT_EQ(toy_cycles(additions_of(3, 5), {one[0], "issue.operand_window=4"}), 3 + 1);
}

TEST(ReadPorts, MayBeAFractionAndDelayTheResult) {
  const std::string body = "v0 = add.f32 v1, 1.0\n v2 = mov.u32 1\n s0 = read_first_lane.b32 v0";
  // The first read fits in the window or ends a cycle after it; the last instruction reads another bank, as slowly.
  EXPECT_EQ(toy_cycles(body, {"register_file.read_ports=0.334"}), 4 + 2);
  EXPECT_EQ(toy_cycles(body, {"register_file.read_ports=0.25"}), 4 + 1 + 2 + 1);
}

TEST(WritePorts, StallOnceTheWritesOutlastTheWindow) {
  const Keys half{"register_file.write_ports=0.5"};
  EXPECT_EQ(toy_cycles(additions_of(2, 2, 4), half), 2 + 1);
  EXPECT_EQ(toy_cycles(additions_of(3, 2, 4), half), 3 + 1 + 1);
  EXPECT_EQ(toy_cycles(additions_of(10, 2, 1), half), 10 + 1);
  EXPECT_EQ(toy_cycles(additions_of(10, 2, 4), {"register_file.write_ports=1"}), 10 + 1);
}

TEST(ReadPorts, OfMachineCodeAreOneForEachOfTwoBanksUnlessGiven) {
  const auto stalled = [](const Keys& keys) {
    return run_sass({12, {"FFMA R8, R4, R6, R10", 1}}, keys).counters.cycles_in(Activity::RegisterBank).count();
  };
  EXPECT_EQ(stalled({}), 11 * 2);
  EXPECT_EQ(stalled({"register_file.read_ports=1"}), 11 * 2);
  EXPECT_EQ(stalled({"register_file.read_ports=3"}), 0);
  EXPECT_EQ(stalled({"register_file.read_ports=0.5"}), 3 + 11 * 5);
  EXPECT_EQ(stalled({"register_file.banks=4"}), 10);
  EXPECT_EQ(stalled({"register_file.banks=8"}), 0);
}

TEST(RegisterCounts, AreOfEachWordOnceForEachWave) {
  const std::string body = "s0 = mov.u32 1\n v1 = mad.u32 v4, v4, s0\n v[2:3] = add.f64 v[4:5], v[6:7]";
  const RegisterCounters counts = run_on_toy(body, {}, 2).counters.registers;
  EXPECT_THAT(counts.banks,
              ElementsAre(FieldsAre(4, 0, 0), FieldsAre(2, 2, 0), FieldsAre(2, 2, 0), FieldsAre(2, 2, 0)));
  EXPECT_THAT(counts.total(isa::Bank::Vector), FieldsAre(10, 6, 0));
  EXPECT_THAT(counts.total(isa::Bank::Scalar), FieldsAre(2, 2, 0));
}

TEST(RegisterCounts, AReuseHitIsNoRead) {
  const Keys cached{"issue.operand_reuse=true"};
  EXPECT_THAT(run_on_toy(additions_of(3, 2), cached).counters.registers.banks[1], FieldsAre(1, 1, 2));
  // What an instruction overwrites is not the operand that was kept.
  const std::string chain = "v1 = add.f32 v1, 1.0\n v1 = add.f32 v1, 1.0";
  EXPECT_THAT(run_on_toy(chain, cached).counters.registers.banks[1], FieldsAre(2, 2, 0));
  // Both loops of the issue stage count alike.
  for (const Keys& keys : {Keys(), Keys{"register_file.read_ports=1"}}) {
    EXPECT_THAT(run_sass({3, {"FFMA R8, R4.reuse, R5.reuse, R6", 1}}, keys).counters.registers.banks,
                ElementsAre(FieldsAre(4, 3, 2), FieldsAre(1, 0, 2)));
  }
}

TEST(RegisterCounts, AnotherWaveEmptiesTheReuseCacheWherePortsAreTimed) {
  const auto hits = [](const std::string& scheduler) {
    const Keys keys{"issue.operand_reuse=true", "register_file.read_ports=1", "sm.simds=1",
                    "issue.scheduler=" + scheduler};
    return run_on_toy(additions_of(3, 2), keys, 2).counters.registers.total(isa::Bank::Vector).reuse_hits;
  };
  EXPECT_EQ(hits("greedy_then_oldest"), 2 * 2 * 2);
  EXPECT_EQ(hits("loose_round_robin"), 0);
}

TEST(RegisterCounts, OfASampleStandForTheWholeLaunch) {
  const Input input = load_input(std::vector<std::filesystem::path>{GPUSIM_SOURCE_DIR "/workloads/saxpy.isa"},
                                 {.defines = {{"N", "4194304"}}});
  for (const char* arch : {"h100", "mi100"}) {
    const RegisterCounters full = run_timed(input, {.arch = arch}).timing.counters.registers;
    const Timing sampled = run_timed(input, {.arch = arch, .simulate = {}}).timing;
    ASSERT_EQ(sampled.mode, RunMode::Sampled);
    ASSERT_EQ(sampled.counters.registers.banks.size(), full.banks.size());
    for (std::size_t bank = 0; bank < full.banks.size(); ++bank) {
      const RegisterAccesses& own = full.banks[bank];
      EXPECT_GT(own.writes, 0);
      EXPECT_THAT(sampled.counters.registers.banks[bank], FieldsAre(own.reads, own.writes, own.reuse_hits));
    }
  }
}

TEST(RegisterFileKeys, AreChecked) {
  const auto refusal = [](const Keys& keys) -> std::string {
    try {
      load_arch("h100", keys);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(refusal({"register_file.read_ports=0.01"}), HasSubstr("must be 0, or at least 1/64"));
  EXPECT_THAT(refusal({"register_file.write_ports=65"}), HasSubstr("register_file.write_ports"));
  EXPECT_THAT(refusal({"register_file.banks=0"}), HasSubstr("register_file.banks"));
  EXPECT_THAT(refusal({"register_file.read_latency=-1"}), HasSubstr("register_file.read_latency"));
  // None of them takes a run away from the vendor's compiler.
  EXPECT_EQ(load_arch("h100", Keys{"register_file.read_latency=2", "register_file.read_ports=2"}).built_in_override,
            "");
}

}  // namespace
}  // namespace gpusim::sim::testing
