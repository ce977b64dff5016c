#include "sim/driver/launch_class.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

// By how much two launches of a class may differ in each count, and in the share of their data that is in the cache.
constexpr double kClassWidth = 0.15;
// Up to so many blocks on an SM, or rounds of them, one more is a step in the time.
constexpr std::uint64_t kFewSteps = 4;
// Timing goes on while the standard error of a class's mean is above this.
constexpr double kWantedError = 0.015;
// After that, a launch is timed whenever their number has grown so.
constexpr std::uint64_t kCheckGrowth = 8;
// A second launch of so many wave instructions costs too much for what it would show.
constexpr std::uint64_t kLongLaunch = 50'000'000;

std::uint64_t steps_of(std::uint64_t blocks, std::uint64_t in_one) {
  return std::min(divide_up(blocks, in_one), kFewSteps + 1);
}

auto shape_of(const LaunchWork& work) {
  return std::tuple(work.block_threads, work.blocks_per_sm, work.cluster_blocks, steps_of(work.blocks, work.sms),
                    steps_of(work.blocks, work.sms * work.blocks_per_sm));
}

// Blocks that each have an SM take as long as one.
std::uint64_t blocks_in_turn(const LaunchWork& work) {
  const std::uint64_t steps = steps_of(work.blocks, work.sms);
  return steps > kFewSteps ? work.blocks : steps * work.sms;
}

double on_one_sm(std::uint64_t count, const LaunchWork& work) {
  return 1 + static_cast<double>(count) / static_cast<double>(work.blocks) * static_cast<double>(blocks_in_turn(work)) /
                 static_cast<double>(work.sms);
}

// An SM's instructions, or where one wave outlasts those, what a full SM would execute meanwhile.
double length_of(const LaunchWork& work) {
  const double beside_longest =
      static_cast<double>(work.executed.longest_wave) * work.waves_per_block * work.blocks_per_sm;
  return std::max(on_one_sm(work.executed.instructions, work), beside_longest);
}

}  // namespace

double distance_between(const LaunchWork& a, const LaunchWork& b) {
  const auto apart = [](double x, double y) { return std::abs(std::log(x / y)); };
  double most = std::max({apart(static_cast<double>(a.blocks), static_cast<double>(b.blocks)),
                          apart(length_of(a), length_of(b)), std::abs(a.share_in_cache - b.share_in_cache)});
  for (const auto count :
       {&ExecutedWork::instructions, &ExecutedWork::requests, &ExecutedWork::lines, &ExecutedWork::bank_passes})
    most = std::max(most, apart(on_one_sm(a.executed.*count, a), on_one_sm(b.executed.*count, b)));
  return most / kClassWidth + (shape_of(a) == shape_of(b) ? 0 : 1);
}

double LaunchClass::size_of(const LaunchWork& work) const { return length_of(work) / length_of(first_); }

void LaunchClass::add_timed(const LaunchWork& work, double time) {
  const double scaled = (time - overhead_) / size_of(work);
  sum_ += scaled;
  sum_of_squares_ += scaled * scaled;
  ++launches_;
  const auto count = static_cast<double>(++timed_);
  const double mean = sum_ / count;
  const double variance_of_mean = timed_ < 2 ? 0 : std::max(0.0, sum_of_squares_ / count - mean * mean) / (count - 1);
  const bool is_settled = timed_ < 2 ? work.executed.instructions >= kLongLaunch
                                     : std::sqrt(variance_of_mean) <= kWantedError * (mean + overhead_);
  // The gaps widen even so, and do not keep step with a program that repeats a pattern of launches.
  next_to_time_ = is_settled ? launches_ * kCheckGrowth - 1 : launches_ + 1 + launches_ / kCheckGrowth;
}

double LaunchClass::add_estimated(const LaunchWork& work) {
  ++launches_;
  return overhead_ + sum_ / static_cast<double>(timed_) * size_of(work);
}

}  // namespace gpusim::sim
