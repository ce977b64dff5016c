// What imported machine code computes, and how its lanes part and meet.
#include <gmock/gmock.h>

#include <sstream>

#include "isa/front/text/parser.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "tests/support/sass.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;

// R0 is the thread's index, and R4 goes to its word of `out`.
std::vector<SassLine> around(std::vector<SassLine> body) {
  body.insert(body.begin(), {{"S2R R0, SR_TID.X"}, {"LDC.64 R2, c[0x0][0x210]"}, {"IMAD.WIDE R2, R0, 0x4, R2"}});
  body.insert(body.end(), {{"STG.E [R2], R4"}, {"EXIT"}});
  return body;
}

std::vector<std::uint32_t> lanes_after(const std::vector<SassLine>& body) {
  std::vector<std::uint32_t> words = KernelRun(from_sass(around(body)), kAsBuilt).values<std::uint32_t>("out");
  words.resize(32);
  return words;
}

template <class Error>
std::string failure_of(const std::vector<SassLine>& body) {
  return message_of<Error>([&] { lanes_after(body); });
}

TEST(MachineCode, ACarryPassesThroughAPredicate) {
  const std::vector<std::uint32_t> high =
      lanes_after({{"IADD3 R5, P0, R0, -0x10, RZ"}, {"IADD3.X R4, RZ, 0x7, RZ, P0, !PT"}});
  EXPECT_EQ(high[15], 7);
  EXPECT_EQ(high[16], 8);
}

TEST(MachineCode, AnUnknownFormIsRefusedByName) {
  EXPECT_THAT(failure_of<InputError>({{"FROB R4, R0"}}), AllOf(HasSubstr("k.sass"), HasSubstr("FROB R4, R0")));
  EXPECT_THAT(failure_of<InputError>({{"FADD.ODD R4, R0, R0"}}), HasSubstr("FADD.ODD"));
  EXPECT_THAT(failure_of<InputError>({{"FADD R4, R0, R0, R0"}}), HasSubstr("FADD R4, R0, R0, R0"));
}

TEST(MachineCode, AResultReadBeforeItsWaitIsAFault) {
  const SassLine load{.text = "LDG.E R5, [R2]", .write_counter = 2};
  EXPECT_THAT(lanes_after({load, {.text = "IADD3 R4, R5, 0x1, RZ", .wait_mask = 1 << 2}}), Each(1));
  EXPECT_THAT(failure_of<KernelFault>({load, {.text = "IADD3 R4, R5, 0x1, RZ", .wait_mask = 1 << 1}}),
              AllOf(HasSubstr("R5"), HasSubstr("wait")));
}

TEST(MachineCode, AnAtomicsPredicateComesWithItsReadCounter) {
  EXPECT_THAT(lanes_after({{.text = "ATOM.E.ADD.STRONG.GPU P0, R5, [R2], R0", .write_counter = 2, .read_counter = 1},
                           {.text = "SEL R4, RZ, 0x1, !P0", .wait_mask = 1 << 1}}),
              Each(1));
}

// The lanes from 8 up take a detour, and then each notes who is active with it.
std::vector<SassLine> detour(const std::string& on_the_way, const std::string& at_the_end) {
  return {{"ISETP.LT.AND P0, PT, R0, 0x8, PT"},
          {"BSSY B0, `(.L_x_1)"},
          {"@P0 BRA `(.L_x_0)"},
          {on_the_way},
          {".L_x_0:"},
          {at_the_end},
          {".L_x_1:"},
          {"VOTE.ANY R4, PT, PT"}};
}

TEST(Convergence, LanesMeetOnlyAtTheirBarrier) {
  EXPECT_THAT(lanes_after(detour("NOP", "BSYNC B0")), Each(0xFFFFFFFF));
  EXPECT_THAT(lanes_after(detour("NOP", "WARPSYNC.ALL")), Each(0xFFFFFFFF));
  const std::vector<std::uint32_t> apart = lanes_after(detour("NOP", "NOP"));
  EXPECT_EQ(apart[7], 0xFF);
  EXPECT_EQ(apart[8], 0xFFFFFF00);
}

TEST(Convergence, NobodyWaitsForLanesThatEndedOrLeft) {
  EXPECT_EQ(lanes_after(detour("EXIT", "BSYNC B0"))[0], 0xFF);
  EXPECT_EQ(lanes_after(detour("BREAK B0", "BSYNC B0"))[0], 0xFF);
}

TEST(Convergence, LanesThatCanNeverMeetAreADeadlock) {
  EXPECT_THAT(failure_of<KernelFault>(detour("WARPSYNC 0xffffff01", "WARPSYNC.ALL")), HasSubstr("deadlock"));
}

TEST(Convergence, ADivergentBranchInAllocatedCodeSplitsOrFaults) {
  const auto outputs = [](const std::string& arch, int lanes) {
    const std::string text = fmt::format(R"(allocated "{}" [wave_size = {}, max_regs = 24]
        kernel k(out: u64 @ 0) {{
            v0 = mov.b32 %thread.x
            p0 = cmp.lt.u32 v0, 3
            v1 = mov.b32 5
            branch p0, done
            v1 = mov.b32 9
        done:
            v[2:3] = load.param.u64 [0]
            wait_shared 0
            v[2:3] = mad_wide.u32 v0, 4, v[2:3]
            store.global.u32 [v[2:3]], v1
            end
        }})",
                                         arch, lanes);
    return KernelRun(with_launch(isa::parse_isa(text, "k.isa").program, "k", 1, 4, {"out:u32[4]"}),
                     {.arch = arch, .max_regs = std::nullopt})
        .values<std::uint32_t>("out");
  };
  EXPECT_THAT(outputs("h100", 32), ::testing::ElementsAre(5, 5, 5, 9));
  EXPECT_THAT(message_of<KernelFault>([&] { outputs("gtx1080", 32); }), HasSubstr("branch"));
}

std::map<std::string, std::uint32_t> family_checksums() {
  std::map<std::string, std::uint32_t> checksums;
  std::istringstream lines(read_text_file(data_file("sass/outputs.txt")));
  for (std::string name; lines >> name;) lines >> std::hex >> checksums[name];
  return checksums;
}

const InputOptions kFamilyLaunch{
    .grid = isa::Dim3{1}, .block = isa::Dim3{64}, .arguments = {parse_argument("out:u32[1024]")}};

TEST(Families, RecordingsGiveTheirChecksums) {
  for (const std::string kernel : {"calls", "lock", "apart"}) {
    for (const auto& [target, arch] : {std::pair("sm_70", "v100"), std::pair("sm_90", "h100")}) {
      const std::filesystem::path file = data_file(fmt::format("sass/{}-{}.sass", kernel, target));
      const KernelRun run(load_input({&file, 1}, kFamilyLaunch),
                          {.arch = arch, .max_regs = std::nullopt, .compiler = Compiler::Real});
      EXPECT_EQ(crc32(run.bytes("out")), family_checksums().at(kernel)) << file;
    }
  }
}

class FamiliesThroughPtxas : public ::testing::TestWithParam<std::pair<const char*, const char*>> {};
INSTANTIATE_TEST_SUITE_P(Targets, FamiliesThroughPtxas,
                         ::testing::Values(std::pair("sm_75", "-O3"), std::pair("sm_80", "-O3"),
                                           std::pair("sm_90", "-O3"), std::pair("sm_90", "-G")));

TEST_P(FamiliesThroughPtxas, GiveTheirChecksums) {
  if (!has_cuda_tools()) GTEST_SKIP();
  const auto [target, flag] = GetParam();
  const Files files;
  const std::filesystem::path cubin = files.folder() / "families.cubin";
  run_tool({require_cuda_tool("nvcc").string(), "-cubin", "-arch", target, flag, "-o", cubin.string(),
            data_file("sass/families.cu").string()},
           "compile");
  for (const auto& [kernel, checksum] : family_checksums()) {
    InputOptions options = kFamilyLaunch;
    options.kernel = kernel;
    const KernelRun run(
        load_input({&cubin, 1}, options),
        {.max_regs = std::nullopt, .compiler = Compiler::Real, .settings = {std::string("machine_code=") + target}});
    EXPECT_EQ(crc32(run.bytes("out")), checksum) << kernel;
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
