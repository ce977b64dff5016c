// What users stored with a release opens whole. tests/data/released has a folder for each, which never changes.
#include <gmock/gmock.h>

#include <cstring>

#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/input/npy.hpp"
#include "tests/support/user_files.hpp"

namespace gpusim::cli {
namespace {

class FirstRelease : public ::testing::Test {
 protected:
  FirstRelease() {
    namespace fs = std::filesystem;
    fs::copy(GPUSIM_SOURCE_DIR "/tests/data/released/c8b3683", files_.path(""),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }

  std::string output_of(const std::string& line) const {
    const Outcome outcome = files_.run(line);
    EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.log;
    return outcome.out;
  }

  std::vector<std::string> result_lines() const {
    return split(read_text_file(files_.path("results/results.csv")), '\n');
  }

  UserFiles files_;
};

TEST_F(FirstRelease, ALaunchFileRunsOnAnArchitectureFile) {
  output_of("run --arch ~h100_copy.yaml ~launch.yaml --dump y=~y.npy");
  const std::string bytes = sim::read_npy(files_.path("y.npy")).bytes;
  std::vector<float> y(4096);
  ASSERT_EQ(bytes.size(), y.size() * sizeof(float));
  std::memcpy(y.data(), bytes.data(), bytes.size());
  for (std::size_t i = 0; i < y.size(); ++i) ASSERT_EQ(y[i], 3.0F * static_cast<float>(i));
}

TEST_F(FirstRelease, AnAllocatedListingKeepsItsRegistersAndSpills) {
  for (const std::string arch : {"~mi100_copy.yaml", "mi100"}) {
    const auto result = nlohmann::json::parse(output_of("run ~allocated.isa --format json --arch " + arch));
    EXPECT_EQ(result["allocation"]["scratch_bytes"], 88);
    EXPECT_EQ(result["timing"]["blocks"], 1024);
  }
}

TEST_F(FirstRelease, ObjectsLinkAndRun) {
  for (const std::string arch : {"h100", "mi100"}) {
    const auto result =
        nlohmann::json::parse(output_of("run ~main.isa ~physics.gobj ~random.gobj --format json --arch " + arch));
    EXPECT_GT(result["timing"]["cycles"], 0);
  }
}

TEST_F(FirstRelease, ResultsCompare) {
  output_of("diff ~run.json ~run.json --require vgprs==64,time_us<=+0%");
  output_of("diff ~sweep.json ~sweep.json --require time_us<=+0%");
}

TEST_F(FirstRelease, AStudyRunsAgainIntoItsFolderAndKeepsEveryColumn) {
  const std::vector<std::string> stored = result_lines();
  output_of("study ~study.yaml -o ~results");
  const std::vector<std::string> written = result_lines();
  EXPECT_EQ(written.size(), stored.size());
  EXPECT_THAT(split(written[0], ','), ::testing::IsSupersetOf(split(stored[0], ',')));
}

TEST_F(FirstRelease, AStudysStoredResultsTakeABaseline) {
  const std::vector<std::string> stored = result_lines();
  EXPECT_THAT(output_of("study ~study.yaml -o ~results --stored --baseline max_regs=64"),
              ::testing::HasSubstr("time_us_speedup"));
  const std::vector<std::string> written = result_lines();
  ASSERT_EQ(written.size(), stored.size());
  EXPECT_EQ(written[1], stored[1] + ",2,1,");
}

// The program that it was captured from printed this number.
TEST(StoredCapture, ComputesWhatItsProgramDid) {
  const std::string launch = GPUSIM_SOURCE_DIR "/tests/data/capture/launch.yaml";
  const UserFiles files;
  const Outcome outcome = gpusim({"run", launch, "--arch", "a100", "--dump", "out=" + files.path("out.npy")});
  ASSERT_EQ(outcome.status, 0) << outcome.log;
  std::int64_t result = 0;
  sim::read_npy(files.path("out.npy")).bytes.copy(reinterpret_cast<char*>(&result), sizeof result);
  EXPECT_EQ(result, 3'540'820);
}

}  // namespace
}  // namespace gpusim::cli
