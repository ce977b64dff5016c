// AMD's machine code, with no compiler: what it computes, how long it takes, and what is refused.
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "isa/front/amdgcn/assembly.hpp"
#include "isa/support/files.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Input from_amdgcn(const std::string& body, std::uint32_t threads = 64) {
  const Files files;
  const std::filesystem::path file =
      files.write("k.s", boost::replace_first_copy(read_text_file(data_file("amdgcn/frame.s")), "; BODY", body));
  return load_input(
      {&file, 1}, {.grid = isa::Dim3{1}, .block = isa::Dim3{threads}, .arguments = {parse_argument("out:u32[4096]")}});
}

std::vector<std::uint32_t> lanes_after(const std::string& body) {
  return KernelRun(from_amdgcn(body), {.arch = "mi300x", .max_regs = std::nullopt, .compiler = Compiler::Real})
      .values<std::uint32_t>("out");
}

// What one more copy of the body adds.
double amd_cycles_each(const std::string& body, std::uint32_t threads = 64, const std::string& before = "") {
  constexpr int kCopies = 100;
  const Arch arch = load_arch("mi300x");
  const auto cycles = [&](int copies) {
    std::string text = before + "\n";
    for (int copy = 0; copy < copies; ++copy) text += body + "\n";
    const Input input = from_amdgcn(text + "s_waitcnt vmcnt(0) lgkmcnt(0)", threads);
    return simulate(arch, build_kernel(arch, input), resolve_launch(input.program, input.launch),
                    {.mode = RunMode::Full})
        .cycles.real();
  };
  return (cycles(2 * kCopies) - cycles(kCopies)) / kCopies;
}

TEST(Amdgcn, ExecDecidesWhichLanesAreWritten) {
  const auto out = lanes_after(R"(v_cmp_lt_u32_e32 vcc, 39, v0
                                  s_and_saveexec_b64 s[4:5], vcc
                                  s_bcnt1_i32_b64 s6, exec
                                  v_mov_b32_e32 v2, s6
                                  s_mov_b64 exec, s[4:5])");
  EXPECT_EQ(out[39], 0);
  EXPECT_EQ(out[40], 24);
  EXPECT_EQ(out[63], 24);
}

TEST(Amdgcn, DppKeepsTheLanesThatHaveNoSource) {
  const auto out = lanes_after("v_mov_b32_e32 v2, 99\nv_mov_b32_dpp v2, v0 row_shr:1 row_mask:0xf bank_mask:0xf");
  EXPECT_EQ(out[16], 99);
  EXPECT_EQ(out[17], 16);
}

TEST(Amdgcn, AnUnknownFormIsRefusedByNameAndLine) {
  EXPECT_THAT(message_of<InputError>([] { lanes_after("v_cubeid_f32 v2, v0, v0, v0"); }),
              AllOf(HasSubstr("v_cubeid_f32"), HasSubstr("k.s:11")));
}

// Two variables, of which the second points to the first; with `gives_addresses`, as a disassembly has them.
isa::amdgcn::Assembly placed_by(const isa::SymbolBases& bases, bool gives_addresses) {
  const auto at = [&](const std::string& address) { return gives_addresses ? ".org " + address + "\n" : ""; };
  return isa::amdgcn::parse_assembly(".amdgcn_target \"gfx90a\"\n.text\n" + at("0x100") + "k:\ns_endpgm\n.data\n" +
                                         at("0x200") + ".type a,@object\na:\n.long 1\n" + at("0x208") +
                                         ".type b,@object\nb:\n.quad a\n",
                                     "k.s", bases);
}

TEST(Amdgcn, CompiledVariablesArePinnedOneByOne) {
  constexpr std::uint64_t kPinned = isa::kGlobalVariableBase + 0x9070;
  const isa::amdgcn::Assembly assembly = placed_by({.pinned = {{"a", kPinned}}}, false);
  EXPECT_EQ(assembly.symbols.at("b"), isa::kGlobalVariableBase);
  EXPECT_EQ(assembly.variables.at(1).address, kPinned);
  EXPECT_THAT(assembly.variables.at(0).initial, ::testing::ElementsAre(0x70, 0x90, 0, 0, 0x10, 0, 0, 0));
}

TEST(Amdgcn, ACodeObjectMovesAsAWhole) {
  constexpr std::uint64_t kStart = isa::kGlobalVariableBase + 0x10000;
  EXPECT_EQ(placed_by({.variables = kStart}, true).symbols.at("a"), kStart + 0x200);
  EXPECT_EQ(placed_by({.pinned = {{"b", kStart + 0x208}}}, true).symbols.at("k"), kStart + 0x100);
  EXPECT_THAT(message_of<InputError>([&] {
                placed_by({.pinned = {{"a", kStart}, {"b", kStart + 16}}}, true);
              }),
              HasSubstr("cannot have 'b' at"));
}

TEST(AmdgcnTiming, AWaveIssuesEveryFourthCycle) {
  EXPECT_NEAR(amd_cycles_each("v_add_u32_e32 v2, 1, v2"), 4, 0.1);
  EXPECT_NEAR(amd_cycles_each("s_nop 3"), 16, 0.1);
}

TEST(AmdgcnTiming, ScalarAndVectorWorkOverlapOnlyBetweenWaves) {
  const std::string pair = "v_add_u32_e32 v2, 1, v2\ns_add_u32 s4, s0, 1";
  EXPECT_NEAR(amd_cycles_each(pair, 256), 8, 0.2);
  EXPECT_NEAR(amd_cycles_each(pair, 512), 8, 0.5);
  EXPECT_NEAR(amd_cycles_each(pair, 1024), 16, 1);
}

TEST(AmdgcnTiming, OnlyAWaitHoldsAWaveForItsLoads) {
  const std::string load = "global_load_dword v3, v1, s[0:1]\n";
  EXPECT_LT(amd_cycles_each(load), 8);
  EXPECT_NEAR(amd_cycles_each(load + "s_waitcnt vmcnt(0)"), 120, 8);
  EXPECT_NEAR(amd_cycles_each("global_load_dwordx2 v[4:5], v1, s[0:1]\ns_waitcnt vmcnt(0)", 1), 120, 8);
  EXPECT_NEAR(amd_cycles_each(load + "s_waitcnt vmcnt(1)"), 60, 8);
  EXPECT_LT(amd_cycles_each(load + "s_waitcnt lgkmcnt(0)"), 12);
}

// The cycles are those of an MI210 in RRZE's gpu-strides.
TEST(AmdgcnTiming, L1TakesAddressesByQuads) {
  const auto per_wave = [](const std::string& load, int stride) {
    return amd_cycles_each(load, 1024,
                           "v_and_b32_e32 v3, 63, v0\nv_mul_u32_u24_e32 v3, " + std::to_string(stride) + ", v3") /
           16;
  };
  const std::string word = "global_load_dword v4, v3, s[0:1]", pair = "global_load_dwordx2 v[4:5], v3, s[0:1]";
  for (const auto& [stride, cycles] : {std::pair(0, 4), {4, 4}, {8, 32}, {12, 16}, {16, 64}, {24, 32}})
    EXPECT_NEAR(per_wave(word, stride), cycles, 1) << stride;
  for (const auto& [stride, cycles] : {std::pair(0, 16), {8, 16}, {24, 16}, {32, 32}, {64, 64}, {72, 16}})
    EXPECT_NEAR(per_wave(pair, stride), cycles, 1) << stride;
}

TEST(AmdgcnTiming, AStoreToLdsAlsoSendsItsAddresses) {
  EXPECT_NEAR(amd_cycles_each("ds_read_b32 v3, v1", 1024) / 16, 2, 0.2);
  EXPECT_NEAR(amd_cycles_each("ds_write_b32 v1, v0", 1024) / 16, 4, 0.2);
}

// Every eighth block is long, so one die gets them all.
TEST(AmdgcnTiming, BlocksKeepToTheirDie) {
  const Files files;
  const std::filesystem::path file =
      files.write("k.s", boost::replace_first_copy(read_text_file(data_file("amdgcn/frame.s")), "; BODY",
                                                   "s_and_b32 s2, s2, 7\ns_cbranch_scc1 .Ldone\ns_sleep 127\n.Ldone:"));
  const Input input = load_input(
      {&file, 1}, {.grid = isa::Dim3{1024}, .block = isa::Dim3{1024}, .arguments = {parse_argument("out:u32[1024]")}});
  const auto cycles = [&](const std::string& dies) {
    const Arch arch = load_arch("mi300x", std::vector<std::string>{"sms=8", "dispatch.dies=" + dies});
    return simulate(arch, build_kernel(arch, input), resolve_launch(input.program, input.launch),
                    {.mode = RunMode::Full})
        .cycles.real();
  };
  EXPECT_GT(cycles("8"), 3 * cycles("1"));
}

}  // namespace
}  // namespace gpusim::sim::testing
