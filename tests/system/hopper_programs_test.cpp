// Whole programs that use Hopper's units: the examples, their listings and objects, and what reports say of clusters.
#include <gmock/gmock.h>

#include "sim/input/argument_option.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli::hopper_programs {
namespace {

using sim::testing::KernelRun;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::filesystem::path kRoot = GPUSIM_SOURCE_DIR;

KernelRun run_file(const std::filesystem::path& file, const sim::InputOptions& options = {}) {
  return KernelRun(sim::load_input({&file, 1}, options), {.max_regs = std::nullopt});
}

TEST(HopperPrograms, TheCopyEngineStagesWhatTheDmaWarpsDo) {
  const auto results = [](const std::string& file, const std::string& key, int value) {
    const sim::InputOptions options{{{"BLOCKS", "2"}, {"TURNS", "8"}, {"FMAS", "1"}, {key, std::to_string(value)}}};
    return run_file(kRoot / "workloads" / file, options).values<float>("out");
  };
  const std::vector<float> plain = results("cudadma/staging.isa", "DMA", 0);
  EXPECT_THAT(plain, Each(::testing::Gt(0)));
  for (const int stages : {0, 1, 4}) EXPECT_EQ(results("lessons/copy_engine.isa", "STAGES", stages), plain) << stages;
}

TEST(HopperPrograms, TheWarpgroupMatmulIsRight) {
  constexpr int kM = 64, kN = 128, kK = 328;
  const std::vector<std::string> contents{"a,init=iota,modulo=7", "b,init=iota,modulo=11"};
  const std::vector<float> c =
      run_file(kRoot / "workloads/warpgroup_matmul.isa",
               {.defines = {{"M", "64"}, {"N", "128"}, {"K", "328"}}, .arguments = sim::parse_arguments(contents)})
          .values<float>("c");
  std::vector<float> wanted;
  for (int element = 0; element < kM * kN; ++element) {
    int sum = 0;
    for (int k = 0; k < kK; ++k) sum += (element / kN * kK + k) % 7 * ((element % kN * kK + k) % 11);
    wanted.push_back(static_cast<float>(sum));
  }
  EXPECT_EQ(c, wanted);
}

TEST(HopperPrograms, AListingAndAnObjectRunAsTheirSourceDoes) {
  const sim::testing::Files files;
  const std::filesystem::path source = kRoot / "tests/fuzz/hopper_seed.ptx";
  const std::filesystem::path listing = files.folder() / "seed.isa", object = files.folder() / "seed.gobj";
  ASSERT_EQ(gpusim({"compile", "-a", "h100", "--compiler", "built-in", source, "-o", listing}).status, 0);
  ASSERT_EQ(gpusim({"compile", "-a", "h100", "-c", source, "-o", object}).status, 0);
  const std::vector<std::string> arguments{"data:u32[68]=0x02020202", "map:u8[256]"};
  // With no offsets in the descriptor, every sum is of 32 products of 2 and 2. Both blocks add theirs, and their rank.
  constexpr std::uint32_t kBefore = 0x02020202, kSum = kBefore + 2 * 32 * 4;
  for (const std::filesystem::path& file : {source, listing, object}) {
    const std::vector<std::uint32_t> data =
        run_file(file, {.grid = isa::Dim3{2}, .arguments = sim::parse_arguments(arguments)})
            .values<std::uint32_t>("data");
    EXPECT_THAT(std::vector(data.begin() + 64, data.end()), ElementsAre(kSum, kSum, kSum, kBefore + 1)) << file;
  }
}

TEST(HopperPrograms, ReportsGiveTheResidentClusters) {
  const std::string counts = "occupancy -a h100 --block 384 --vgprs 168";
  EXPECT_THAT(gpusim(counts + " --cluster 2,2").out,
              HasSubstr("30 clusters of 4 blocks resident, leaving 12 of 132 SMs idle"));
  EXPECT_EQ(as_json(counts + " --cluster 8")["occupancy"]["clusters"],
            (nlohmann::json{{"blocks", 8}, {"resident", 15}, {"idle_sms", 12}}));
  EXPECT_FALSE(as_json(counts)["occupancy"].contains("clusters"));
  EXPECT_THAT(refusal(counts + " --cluster 17"), HasSubstr("at most 16 blocks"));
  EXPECT_THAT(refusal("occupancy -a a100 --block 32 --vgprs 16 --cluster 2"), HasSubstr("needs clusters"));
  EXPECT_THAT(gpusim("occupancy -a h100 --block 256 --cluster 2 @compiler_reports/ptxas.log").out,
              HasSubstr("clusters of 2 blocks resident, on all 132 SMs"));
  EXPECT_THAT(gpusim("compile -a h100 workloads/saxpy.isa --block 32 --cluster 2").out,
              AllOf(HasSubstr("(8 blocks), limited by cluster slots"), HasSubstr("528 clusters of 2 blocks resident")));
}

}  // namespace
}  // namespace gpusim::cli::hopper_programs
