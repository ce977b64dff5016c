// Sweeps of blocks, constants and budgets together.
#include <gmock/gmock.h>

#include "isa/support/files.hpp"
#include "sim/toolchain/process.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kScale = "sweep -a h100 @search/scale.isa ";
// Large enough for the quick estimate to be a sample.
constexpr const char* kLargeScale = "sweep -a h100 @search/scale.isa -D N=16384 --blocks 64 ";

json searched(const std::string& options) { return as_json(kScale + options); }

// One field of each point.
std::vector<json> column_of(const json& search, const std::string& path) {
  std::vector<json> values;
  for (const json& point : search["points"]) values.push_back(point.value(json::json_pointer(path), json()));
  return values;
}

TEST(Searches, KeepTheLaunchsThreads) {
  const json search = searched("--blocks 32:64:x2,32x8,2048");
  EXPECT_THAT(column_of(search, "/grid/0"), ElementsAre(128, 64, 16, nullptr));
  EXPECT_THAT(column_of(search, "/checked"), ElementsAre(true, true, true, false));
  EXPECT_EQ(search["points"][3]["verdict"], "failed");
  EXPECT_THAT(gpusim(kScale + std::string("--blocks 64")).log, HasSubstr("keeps the launch's total of threads"));
}

TEST(Searches, TakeKernelTunersConventions) {
  const json search = searched(
      "-D block_size_x=96,256 -D TILE=1,2 --problem-size 4096 --grid-div-x block_size_x,TILE "
      "--restrict 64<block_size_x*TILE<=256 --shared-bytes block_size_x*TILE*4");
  EXPECT_THAT(column_of(search, "/block/0"), ElementsAre(96, 256, 96));
  EXPECT_THAT(column_of(search, "/grid/0"), ElementsAre(43, 16, 22));
  EXPECT_THAT(column_of(search, "/shared_bytes"), ElementsAre(384, 1024, 768));
  EXPECT_THAT(column_of(search, "/difference"), Each(nullptr));
}

TEST(Searches, AdviseTheWholeSetting) {
  const std::string line =
      "sweep -a h100 workloads/gather.isa -D THREADS=4096 -D STEPS=8,9 --blocks 128 --verify none --max-regs 32,128";
  EXPECT_THAT(gpusim(line).out,
              AllOf(HasSubstr("Use STEPS=8, max_regs=128"), HasSubstr("dim3(128)"), HasSubstr("dim3(32)"),
                    HasSubstr("-DSTEPS=8"), HasSubstr("__launch_bounds__(128, 4)"), HasSubstr("inside a loop"),
                    HasSubstr("No output was checked")));
  EXPECT_THAT(column_of(as_json(line + " --restrict max_regs>32"), "/parameters/max_regs"), ElementsAre(128, 128));
}

TEST(Searches, MergeWhatIsTheSame) {
  const json search = searched("--blocks 64,128 -D UNUSED=0,1");
  EXPECT_THAT(column_of(search, "/same_as"), ElementsAre(nullptr, 0, nullptr, 2));
  EXPECT_EQ(search["points"][1]["timing"], search["points"][0]["timing"]);
}

TEST(Searches, LetTheMajorityDecideWhoIsWrong) {
  const json search = searched("--blocks 64,128,256 -D SKIP=2048,0 --restrict (SKIP==0)or(block_size_x==64)");
  EXPECT_EQ(search["points"][0]["verdict"], "wrong");
  EXPECT_EQ(search["points"][0]["why"], "y[2048] is 0, not 6147; 2,048 elements differ");
  EXPECT_EQ(search["ranking"].back(), 0);
  EXPECT_EQ(search["baseline"], 1);
  EXPECT_THAT(searched("--verify all -D FACTOR=3,4")["advice"], HasSubstr("No output has a majority"));
  EXPECT_THAT(column_of(searched("--outputs x -D SKIP=0,1"), "/difference"), Each(nullptr));
  EXPECT_THAT(searched("--verify all -D N=4096,8192")["advice"], HasSubstr("'y' was not compared"));
}

TEST(Searches, DropWhatIsPlainlyWorse) {
  const std::string line = kLargeScale + std::string("-D DETOUR=0:5,200");
  const json search = as_json(line), all = as_json(line + " --prune none");
  EXPECT_EQ(search["points"][6]["verdict"], "dropped");
  EXPECT_EQ(search["points"][6]["rank"], 7);
  EXPECT_THAT(search["points"][6]["why"], HasSubstr("instructions"));
  EXPECT_THAT(column_of(all, "/verdict"), Each(Not("dropped")));
  EXPECT_EQ(search["points"][0]["timing"], all["points"][0]["timing"]);
}

// The six fastest agree with each other, and all the right ones start out dropped.
TEST(Searches, AreNotMisledByFastWrongVariants) {
  const std::string line =
      kLargeScale + std::string("-D DETOUR=0:5,200:206 -D SKIP=0,9 --restrict (DETOUR<9)==(SKIP>0) -j ");
  const json search = as_json(line + "1");
  const json& best = search["points"][search["best"].get<int>()];
  EXPECT_EQ(best["parameters"]["SKIP"], 0);
  EXPECT_EQ(best["timing"]["mode"], "full");
  EXPECT_EQ(search, as_json(line + "4"));
}

TEST(Searches, SayWhyVariantsLose) {
  const auto why = [](const std::string& line) { return as_json(line)["points"][0]["why"].get<std::string>(); };
  const std::string scale = kScale + std::string("-D DETOUR=100 ");
  EXPECT_THAT(why(scale + "--blocks 1024,32"), HasSubstr("leaves 128 of 132 SMs idle"));
  EXPECT_THAT(why(scale + "--set sms=1 --blocks 40,64"), HasSubstr("leaves 38% of its lanes empty"));
  EXPECT_THAT(why(scale + "--set sms=1 -D UNUSED=200000,0 --shared-bytes UNUSED"),
              HasSubstr("has 4 warps per SM against 64, limited by shared memory"));
  EXPECT_THAT(why(scale + "--set sms=3 --blocks 1024,32 --shared-bytes block_size_x*200"),
              HasSubstr("ends with a round of 1 block where 3 fit"));
  EXPECT_THAT(why("sweep -a h100 workloads/warpgroup_matmul.isa -D M=64 -D N=64 -D K=4096 -D STAGES=1,4 --set sms=1 "
                  "--verify none"),
              HasSubstr("its tensor pipe is busy"));
}

TEST(Searches, SurviveFaults) {
  EXPECT_THAT(searched("--blocks 64 -D STRAY=1,0")["points"][0]["error"], HasSubstr("kernel fault"));
  EXPECT_EQ(gpusim(kScale + std::string("--blocks 64,128 -D STRAY=1")).status, 1);
}

TEST(Searches, WritePictures) {
  const sim::TemporaryFolder folder;
  const std::string svg = folder.path() / "a.svg", html = folder.path() / "a.html";
  EXPECT_EQ(gpusim(kScale + ("--blocks 64,128,2048 -D TILE=1,2 --svg " + svg + " --html " + html)).status, 0);
  EXPECT_THAT(read_text_file(svg),
              AllOf(HasSubstr(">TILE<"), HasSubstr(R"(data-point="3")"), Not(HasSubstr("max_regs"))));
  EXPECT_THAT(read_text_file(html), HasSubstr("block=128, TILE=2"));
}

TEST(Searches, RefuseMistakes) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--block 64,128,256", "write --blocks 64,128,256"},
      {"--blocks 64,big", "--blocks: expected"},
      {"--blocks 64 -D block_size_x=64", "not both"},
      {"--blocks 64 --restrict TILES>1", "--restrict:1:1: 'TILES' is not a parameter"},
      {"--blocks 64 --restrict block_size_x>64", "leaves no variant"},
      {"--blocks 2048,4096", "1 to 1024 threads"},
      {"--problem-size 1,2,3,4", "one to three sizes"},
      {"--problem-size 64 --grid-div-x block_size_x//256", "must be from 1"},
      {"--outputs z", "no buffer named 'z'"},
      {"--prune 0.5", "at least 1, or none"}};
  for (const auto& [options, message] : cases) EXPECT_THAT(refusal(kScale + options), HasSubstr(message));
}

}  // namespace
}  // namespace gpusim::cli
