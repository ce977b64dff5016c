#include "sim/run/leaders.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/run/makespan.hpp"

namespace gpusim::sim {
namespace {

// How far a sample may be from the launch in any measure.
constexpr double kTolerance = 0.02;
// Of each size of sample. The further draws are made only where all the first fail, and where blocks are so long that
// drawing costs little beside timing them all.
constexpr int kFirstDraws = 24;
constexpr int kAllDraws = 192;
constexpr double kLeastInstructionsForMoreDraws = 4000;
// Followers::pace_of needs some of its bits for a wave's progress.
constexpr std::uint64_t kMostLeadingWaves = 1 << 24;

constexpr auto kThroughputs = std::to_array({&BlockWork::instructions, &BlockWork::pipes, &BlockWork::traffic});

// What a sample must share with the launch.
struct Measures {
  std::vector<Makespan> makespans;
  std::vector<double> means;
};

Measures measure(std::span<const BlockWork> work, std::uint32_t sms, int blocks_per_sm) {
  std::vector<float> lengths(work.size());
  std::ranges::transform(work, lengths.begin(), &BlockWork::latency);
  Measures measures{{latency_bound_makespan(lengths, std::uint64_t{sms} * blocks_per_sm)}};
  for (const auto field : kThroughputs) {
    std::ranges::transform(work, lengths.begin(), field);
    measures.makespans.push_back(issue_bound_makespan(lengths, sms, blocks_per_sm));
    measures.means.push_back(std::accumulate(lengths.begin(), lengths.end(), 0.0) / static_cast<double>(work.size()));
  }
  return measures;
}

double distance(const Measures& sample, const Measures& launch) {
  double furthest = 0;
  for (std::size_t i = 0; i < sample.makespans.size(); ++i)
    furthest = std::max(furthest, std::abs(sample.makespans[i].time / launch.makespans[i].time - 1));
  for (std::size_t i = 0; i < sample.means.size(); ++i)
    furthest = std::max(furthest, std::abs(sample.means[i] / launch.means[i] - 1));
  return furthest;
}

// From 0 to 1. Irrational steps spread the places evenly, and keep them out of time with any period of the grid; each
// draw has a start and a step of its own.
double place_in_stratum(int draw, std::uint64_t step) {
  const double start = 0.5 + draw * std::numbers::sqrt2, stride = std::numbers::phi + draw / std::numbers::pi;
  return std::fmod(start + static_cast<double>(step) * stride, 1);
}

class LeaderChoice {
 public:
  LeaderChoice(const GpuPlan& whole, std::span<const BlockWork> work)
      : work_(work),
        busy_sms_(static_cast<std::uint32_t>(std::min<std::uint64_t>(whole.sms, work.size()))),
        blocks_per_sm_(whole.blocks_per_sm),
        launch_(measure(work, busy_sms_, blocks_per_sm_)) {}

  std::uint32_t busy_sms() const { return busy_sms_; }
  double mean_instructions() const { return launch_.means.front(); }

  // None if no draw is near enough.
  std::vector<Stratum> best_on(std::uint32_t sms, int first_draw, int end_draw) const {
    std::vector<Stratum> best;
    double least = kTolerance;
    for (int number = first_draw; number < end_draw && (best.empty() || least > kTolerance / 4); ++number) {
      std::vector<Stratum> strata = draw(sms, number);
      std::vector<BlockWork> work(strata.size());
      std::ranges::transform(strata, work.begin(), [&](const Stratum& stratum) { return work_[stratum.leader]; });
      const double apart = distance(measure(work, sms, blocks_per_sm_), launch_);
      if (apart > least) continue;
      least = apart;
      best = std::move(strata);
    }
    return best;
  }

 private:
  // Each row of one block for every SM is cut into a stratum for each sampled SM. In the first round a sampled SM keeps
  // one place in its strata, and so gets the very blocks of a real one. Every other draw has the blocks that end last.
  std::vector<Stratum> draw(std::uint32_t sms, int number) const {
    std::vector<Stratum> strata;
    for (std::uint64_t index = 0;; ++index) {
      const std::uint64_t first = index * busy_sms_ / sms;
      if (first >= work_.size()) return strata;
      const std::uint64_t end = std::min<std::uint64_t>((index + 1) * busy_sms_ / sms, work_.size());
      const std::uint64_t step = index < std::uint64_t{sms} * blocks_per_sm_ ? index % sms : index;
      const double place = place_in_stratum(number, step);
      Stratum& stratum = strata.emplace_back(
          Stratum{first, end, first + static_cast<std::uint64_t>(place * static_cast<double>(end - first))});
      for (const Makespan& makespan : launch_.makespans) {
        if (number % 2 == 1 && makespan.last >= first && makespan.last < end) stratum.leader = makespan.last;
      }
    }
  }

  std::span<const BlockWork> work_;
  std::uint32_t busy_sms_;
  int blocks_per_sm_;
  Measures launch_;
};

}  // namespace

std::optional<GpuPlan> plan_leaders(const GpuPlan& whole, const Census& census, std::uint64_t blocks, bool spills) {
  const LeaderChoice choice(whole, std::span(census.work).first(blocks));
  const auto smallest_sample = [&](int first_draw, int end_draw) -> std::optional<GpuPlan> {
    for (std::uint32_t sms = kFewestLeadingSms; 2 * sms <= choice.busy_sms(); sms *= 2) {
      GpuPlan sample = whole;
      sample.strata = choice.best_on(sms, first_draw, end_draw);
      if (sample.strata.empty() || sample.strata.size() * census.trace.waves_per_block() >= kMostLeadingWaves) continue;
      for (const Stratum& stratum : sample.strata) sample.blocks.push_back(stratum.leader);
      sample.sms = sms;
      sample.memory_share = static_cast<double>(sample.blocks.size()) / static_cast<double>(blocks);
      sample.trace = &census.trace;
      return sample;
    }
    return std::nullopt;
  };
  if (std::optional<GpuPlan> sample = smallest_sample(0, kFirstDraws)) return sample;
  if (spills || choice.mean_instructions() < kLeastInstructionsForMoreDraws) return std::nullopt;
  return smallest_sample(kFirstDraws, kAllDraws);
}

}  // namespace gpusim::sim
