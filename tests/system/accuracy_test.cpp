// Sweeps of kernels that spill, against the H100: a quick guard. tools/validate/validate.py gives the real figures.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;

struct Score {
  double error = 0;  // the mean over builds
  double loss = 0;   // of the advice to the best build
  double harm = 0;   // of the advice to today's build
};

Score score_of(const std::string& name, const std::string& compiler) {
  std::map<std::string, double> measured;
  std::vector<std::string> budgets;
  for (auto& row : sim::testing::read_table("corpus/h100.csv")) {
    if (row["case"] == name) measured[budgets.emplace_back(row["budget"])] = std::stod(row["cycles"]);
  }
  const json sweep =
      as_json(fmt::format("sweep -a h100 @corpus/timed/{}.yaml --mode sampled --compiler {} --max-regs {}", name,
                          compiler, fmt::join(budgets, ",")));
  const json& points = sweep["points"];
  // The built-in allocator lowers a budget to what lets a block launch, which is then the largest.
  const auto real = [&](std::size_t index) {
    if (index == sweep["baseline"]) return measured.at("auto");
    const auto found = measured.find(points[index]["max_regs"].dump());
    return found == measured.end() ? measured.at("255") : found->second;
  };
  Score score;
  double best = real(0);
  for (std::size_t index = 0; index < points.size(); ++index) {
    score.error += std::abs(points[index]["timing"]["cycles"].get<double>() / real(index) - 1);
    best = std::min(best, real(index));
  }
  const double advised = real(sweep["recommended"]);
  return {score.error / static_cast<double>(points.size()), advised / best - 1, advised / measured.at("auto") - 1};
}

Score mean_score(const std::string& compiler) {
  const std::vector<std::string> cases{"selective_scan", "sgemm_4x4", "lbm", "keccak", "fft32", "bvh_traverse"};
  const auto count = static_cast<double>(cases.size());
  Score all;
  for (const std::string& name : cases) {
    const Score one = score_of(name, compiler);
    all = {all.error + one.error / count, all.loss + one.loss / count, std::max(all.harm, one.harm)};
  }
  return all;
}

TEST(Accuracy, PtxasBuildsAreTimedWellAndTheAdviceIsWorthFollowing) {
  if (!sim::testing::has_cuda_tools()) GTEST_SKIP();
  const Score score = mean_score("real");
  EXPECT_LT(score.error, 0.12);
  EXPECT_LT(score.loss, 0.02);
  EXPECT_LT(score.harm, 0.05);
}

TEST(Accuracy, TheBuiltInAllocatorIsRougherAndItsAdviceDoesNoHarm) {
  const Score score = mean_score("built-in");
  EXPECT_LT(score.error, 0.25);
  EXPECT_LT(score.harm, 0.05);
}

}  // namespace
}  // namespace gpusim::cli
