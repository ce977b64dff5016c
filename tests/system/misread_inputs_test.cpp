// Inputs that once gave a plausible time for something else than the user meant, and lines that must paste back.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "isa/support/files.hpp"
#include "sim/input/npy.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Misreadings : public ::testing::Test {
 protected:
  static std::string copying(const std::string& type, const std::string& declarations = "",
                             const std::string& target = "sm_80") {
    return fmt::format(R"(.version 8.0
.target {}
.address_size 64
.entry k(.param .u64 in, .param .u64 out) {{
  .reg .b32 t, v; .reg .b64 a, b, at; .reg .pred p; {}
  mov.u32 t, %tid.x; mul.wide.u32 at, t, 4; ld.param.u64 a, [in]; ld.param.u64 b, [out];
  add.u64 a, a, at; add.u64 b, b, at; ld.global.{} v, [a]; setp.ne.u32 p, v, 0; @p st.global.u32 [b], v;
}})",
                       target, declarations, type);
  }

  std::string run_of(const std::string& ptx, const std::string& in) const {
    return fmt::format("run -a h100 --grid 1 --block 2 {} --arg {} --arg out:u32[2] ",
                       files_.write("k.ptx", ptx).string(), in);
  }

  std::string array_of(isa::Type type) const {
    const std::vector<std::uint8_t> bytes(16, 1);
    return "in=" + files_.write("in.npy", sim::format_npy(type, bytes)).string();
  }

  std::uint32_t first_output(const std::string& run) const {
    const std::filesystem::path file = files_.folder() / "out.npy";
    const Outcome outcome = gpusim(run + "--dump out=" + file.string());
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    std::uint32_t value = 0;
    std::memcpy(&value, sim::read_npy(file).bytes.data(), sizeof value);
    return value;
  }

  sim::testing::Files files_;
};

TEST_F(Misreadings, AnArrayOfAnotherTypeIsRefused) {
  using enum isa::Type;
  EXPECT_THAT(refusal(run_of(copying("f32"), array_of(F64))), HasSubstr("holds f64, but the kernel reads f32"));
  EXPECT_THAT(refusal(run_of(copying("f32"), array_of(I32))), HasSubstr("holds i32"));
  EXPECT_THAT(refusal(run_of(copying("u32"), array_of(I64))), HasSubstr("elements of 4 bytes"));
  EXPECT_THAT(refusal(run_of(copying("f32"), "in:f64[2],init=random")), HasSubstr("change its type"));
  for (const isa::Type type : {F32, U32, U8}) EXPECT_EQ(gpusim(run_of(copying("f32"), array_of(type))).status, 0);
  EXPECT_EQ(gpusim(run_of(copying("u32"), array_of(F32))).status, 0) << "a copy moves floats as integers";
}

TEST_F(Misreadings, ACppKernelsNameTellsWhatItReads) {
  using enum isa::Type;
  const auto taking = [&](const std::string& pointee, isa::Type held) {
    std::string ptx = copying("u32");
    return run_of(ptx.replace(ptx.find("k("), 1, "_Z1kPK" + pointee + "Pj"), array_of(held));
  };
  EXPECT_THAT(refusal(taking("i", F32)), HasSubstr("holds f32, but the kernel reads i32"));
  EXPECT_THAT(refusal(taking("x", I32)), HasSubstr("holds i32, but the kernel reads i64"));
  for (const isa::Type type : {I32, U64, I8}) EXPECT_EQ(gpusim(taking("i", type)).status, 0);
}

TEST_F(Misreadings, AnArchiveGivesTheArrayOfThatName) {
  const std::string archive = sim::testing::data_file("inputs/arrays.npz").string();
  EXPECT_EQ(first_output(run_of(copying("u32"), "in=" + archive)), 11);
  EXPECT_EQ(first_output(run_of(copying("u32"), "in=" + archive + ":other")), 33);
  EXPECT_THAT(refusal(run_of(copying("u32"), "in=" + archive + ":othre")), HasSubstr("did you mean 'other'"));
  EXPECT_THAT(refusal(run_of(copying("u32"), "in=" + files_.write("cut.npz", "PK\3\4").string())),
              HasSubstr("not a whole"));
}

TEST_F(Misreadings, CuobjdumpsListingGivesThePtxForTheGpu) {
  const std::string heading = "\nFatbin ptx code:\n================\narch = sm_80\nptxasOptions = \n\n";
  const std::string listing = heading + copying("odd", "", "sm_100") + "\n" + heading + copying("u32");
  EXPECT_EQ(first_output(run_of(listing, "in:u32[2]=5")), 5);
  EXPECT_THAT(refusal(run_of(heading + copying("odd"), "in:u32[2]")), HasSubstr("k.ptx:13"));
}

TEST_F(Misreadings, ALaunchThatStoresNothingSaysSoFirst) {
  EXPECT_THAT(gpusim(run_of(copying("u32"), "in:u32[2]")).out, StartsWith("This launch stores nothing"));
  EXPECT_THAT(gpusim(run_of(copying("u32"), "in:u32[2]=1")).out, StartsWith("k on h100"));
  EXPECT_THAT(as_json("sweep" + run_of(copying("u32"), "in:u32[2]").substr(3))["advice"].get<std::string>(),
              HasSubstr("stores nothing"));
}

TEST_F(Misreadings, SharedMemoryKeepsToWhatCudaBuilds) {
  const auto with_tile = [](int bytes) {
    return copying("u32", fmt::format(".shared .align 4 .b8 tile[{}]; st.volatile.shared.u32 [tile], 1;", bytes));
  };
  EXPECT_THAT(refusal(run_of(with_tile(49156), "in:u32[2]")), HasSubstr("CUDA builds at most 49152"));
  EXPECT_EQ(gpusim(run_of(with_tile(49152), "in:u32[2]")).log, "");
  EXPECT_THAT(gpusim(run_of(with_tile(49152), "in:u32[2]") + "--shared-bytes 4").log,
              HasSubstr("cudaFuncSetAttribute"));
}

TEST_F(Misreadings, AnOverrideMustBeAbleToChangeSomething) {
  const std::string run = run_of(copying("u32"), "in:u32[2]=1");
  EXPECT_THAT(refusal(run + "--set l3.latency=500"), AllOf(HasSubstr("l3.latency"), HasSubstr("l3.bytes is 0")));
  EXPECT_THAT(refusal(run + "--set issue.group_waves=2"), HasSubstr("two_level"));
  EXPECT_EQ(gpusim(run + "--set issue.group_waves=2 --set issue.scheduler=two_level").status, 0);
  EXPECT_THAT(refusal(run + "--compiler real --set instructions.f32.latency=9"),
              HasSubstr("does not bear on ptxas's code"));
}

TEST_F(Misreadings, APastedCapGivesThatBuild) {
  const std::string compile = "compile -a h100 @corpus/timed/sgemm_8x8.yaml ";
  EXPECT_EQ(as_json(compile + "--flag=-maxrregcount=80")["allocation"],
            as_json(compile + "--max-regs 80")["allocation"]);
}

TEST_F(Misreadings, TritonsWavesAreNotPrintedWhereTheyWouldPad) {
  EXPECT_THAT(as_json("sweep -a mi300x workloads/saxpy.isa --max-regs 512")["paste"].dump(),
              Not(HasSubstr("waves_per_eu=1")));
}

TEST_F(Misreadings, SpillsToSharedMemoryComeWithTheirPragma) {
  const nlohmann::json sweep = as_json("sweep -a h100 workloads/gather.isa --max-regs 64 --enable shared-spills");
  EXPECT_THAT(sweep["paste"].dump(), AllOf(HasSubstr("enable_smem_spilling"), Not(HasSubstr("maxrregcount"))));
}

}  // namespace
}  // namespace gpusim::cli
