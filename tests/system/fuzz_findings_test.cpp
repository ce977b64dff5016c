// Inputs on which a fuzzer once found a fault.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tests/fuzz/targets.hpp"

namespace gpusim::test {
namespace {

TEST(FuzzFindings, EndInAResultOrAMessage) {
  int replayed = 0;
  for (const FuzzTarget& target : kFuzzTargets) {
    const auto folder = std::filesystem::path(GPUSIM_SOURCE_DIR "/tests/data/fuzz") / target.name;
    if (!std::filesystem::exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string bytes(std::istreambuf_iterator<char>(file), {});
      EXPECT_NO_THROW(target.run(bytes)) << entry.path();
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace gpusim::test
