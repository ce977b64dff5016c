#include "sim/run/census_taker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpusim::sim {

const Census& CensusTaker::take(const Scope& scope, const std::function<void(double)>& progress) {
  const std::scoped_lock lock(taking_);
  if (fault_) std::rethrow_exception(fault_);
  try {
    const Census* part = of_regular_launch(scope, progress);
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

const Census* CensusTaker::of_regular_launch(const Scope& scope, const std::function<void(double)>& progress) {
  // Enough for the caches to fill and the rounds to settle: a tenth of the limit, and some rounds beside the partial
  // one.
  constexpr double kPartOfLimit = 0.1;
  constexpr std::uint64_t kFewestRounds = 4;
  // A longer block than this could outlast the last round.
  constexpr double kLongestBlock = 1.25, kMeanTolerance = 0.01;
  // Blocks on other paths, such as those at the edges, may take any time for their instructions, so they must be few.
  constexpr double kLeastUsualShare = 0.95;
  constexpr double kMostTracedLines = 1 << 25;
  const std::uint64_t total = subject_.launch.grid.count();
  const auto limit = static_cast<double>(scope.limit);
  if (static_cast<double>(total) * static_cast<double>(scope.block_instructions) <= limit) return nullptr;
  if (!is_probed_) regular_ = find_regular_work(subject_, [&] { progress(0); });
  is_probed_ = true;
  if (!regular_ || regular_->mean * static_cast<double>(total) <= limit ||
      regular_->most > kLongestBlock * regular_->mean)
    return nullptr;
  const Census& first = of_first(1, [](double) {});
  if (!first.obstacle.empty()) return &first;
  const double affordable = std::min(kPartOfLimit * limit / regular_->mean,
                                     kMostTracedLines / static_cast<double>(1 + first.trace.lines.front().size()));
  const std::uint64_t blocks =
      std::max(static_cast<std::uint64_t>(affordable), kFewestRounds * scope.round + total % scope.round);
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
