#include "sim/run/census_taker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gpusim::sim {
namespace {

// A block that is so much longer than the others could outlast the last round.
constexpr double kLongestBlock = 1.25;

}  // namespace

const Census& CensusTaker::take(const Scope& scope, const std::function<void(double)>& progress) {
  const std::scoped_lock lock(taking_);
  if (fault_) std::rethrow_exception(fault_);
  try {
    const Census* part =
        scope.executed != nullptr ? of_executed_launch(scope, progress) : of_regular_launch(scope, progress);
    return part != nullptr ? *part : of_first(subject_.launch.grid.count(), progress);
  } catch (const KernelFault&) {
    fault_ = std::current_exception();
    throw;
  }
}

const Census& CensusTaker::of_first(std::uint64_t blocks, const std::function<void(double)>& progress) {
  if (const auto known = taken_.find(blocks); known != taken_.end()) return known->second;
  const auto report = [&](std::uint64_t done) { progress(static_cast<double>(done) / static_cast<double>(blocks)); };
  return taken_[blocks] = take_census(subject_, blocks, threads_, report);
}

// Enough for the caches to fill and the rounds to settle: a tenth of the limit, and some rounds beside the partial one.
std::uint64_t CensusTaker::blocks_to_start_with(const Scope& scope, double mean_instructions) {
  constexpr double kPartOfLimit = 0.1;
  constexpr double kAffordableLines = 1 << 25;
  const auto lines = static_cast<double>(of_first_block().trace.lines());
  const double affordable =
      std::min(kPartOfLimit * static_cast<double>(scope.limit) / mean_instructions, kAffordableLines / (1 + lines));
  return std::max(static_cast<std::uint64_t>(affordable),
                  kFewestCensusRounds * scope.round + subject_.launch.grid.count() % scope.round);
}

// The rest of the grid is added at the pace of the later two thirds of the first blocks, so those must be like it.
const Census* CensusTaker::of_executed_launch(const Scope& scope, const std::function<void(double)>& progress) {
  constexpr double kMeanTolerance = 0.02;
  const std::span<const float> all(*scope.executed);
  const auto mean = [](std::span<const float> counts) {
    return std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  };
  if (!of_first_block().obstacle.empty()) return &of_first_block();
  for (std::uint64_t blocks = blocks_to_start_with(scope, mean(all)); blocks + scope.round <= all.size(); blocks *= 2) {
    const std::span<const float> pace = all.first(blocks).subspan(blocks / 3), rest = all.subspan(blocks);
    if (std::abs(mean(pace) / mean(rest) - 1) <= kMeanTolerance &&
        std::ranges::max(rest) <= kLongestBlock * std::ranges::max(pace))
      return &of_first(blocks, progress);
  }
  return nullptr;
}

const Census* CensusTaker::of_regular_launch(const Scope& scope, const std::function<void(double)>& progress) {
  constexpr double kMeanTolerance = 0.01;
  // Blocks on other paths, such as those at the edges, may take any time for their instructions, so they must be few.
  constexpr double kLeastUsualShare = 0.95;
  const std::uint64_t total = subject_.launch.grid.count();
  const auto limit = static_cast<double>(scope.limit);
  if (static_cast<double>(total) * static_cast<double>(scope.block_instructions) <= limit) return nullptr;
  if (!is_probed_) regular_ = find_regular_work(subject_, [&] { progress(0); });
  is_probed_ = true;
  if (!regular_ || regular_->mean * static_cast<double>(total) <= limit ||
      regular_->most > kLongestBlock * regular_->mean)
    return nullptr;
  if (!of_first_block().obstacle.empty()) return &of_first_block();
  const std::uint64_t blocks = blocks_to_start_with(scope, regular_->mean);
  if (blocks + scope.round > total) return nullptr;
  for (const std::uint64_t count : {blocks, total}) {
    if (share_within(regular_->usual, subject_.launch.grid, count) < kLeastUsualShare) return nullptr;
  }
  const Census& part = of_first(blocks, progress);
  double instructions = 0;
  for (const BlockWork& work : part.work) instructions += work.instructions;
  const bool is_typical = std::abs(instructions / static_cast<double>(blocks) / regular_->mean - 1) <= kMeanTolerance;
  return is_typical || !part.obstacle.empty() ? &part : nullptr;
}

}  // namespace gpusim::sim
