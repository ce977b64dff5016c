#include "sim/timing/wave_scheduler.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

namespace gpusim::sim {

Priorities::Priorities(const IssueTiming& issue) {
  const SchedulerPolicy policy = scheduler_policy(issue.scheduler);
  for (int last = 0; last < kMostWavesPerSimd; ++last) {
    std::array<int, kMostWavesPerSimd> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int wave) { return policy(wave, {last, issue.group_waves}); });
    is_by_age_ &= std::is_sorted(order.begin() + (order[0] == last ? 1 : 0), order.end());
    greedy_ |= order[0] == last ? WaveSet{1} << last : 0;
    for (int rank = 0; rank < kMostWavesPerSimd; ++rank) ranks_[last][order[rank]] = static_cast<std::uint8_t>(rank);
  }
}

int Priorities::first_by_rank(WaveSet waves, int last_issued) const {
  int best = INT_MAX;  // a rank above a position
  for_each_lane(waves, [&](int i) { best = std::min(best, ranks_[last_issued][i] * kMostWavesPerSimd + i); });
  return best % kMostWavesPerSimd;
}

void WaveScheduler::add(WaveTiming& wave) {
  wave.position = static_cast<std::uint8_t>(count_);
  ready_[count_] = kNever;
  waves_[count_++] = &wave;
}

[[gnu::noinline]] void WaveScheduler::place_sleepers() {
  next_waking_ = kNever;
  for_each_lane(std::exchange(sleeping_, 0), [&](int position) { place(position); });
}

[[gnu::noinline]] void WaveScheduler::start_over(int position) {
  for_each_lane(std::exchange(on_wheel_, 0),
                [&](int ahead) { sleeping_ |= std::exchange(slot(now_ + Cycles(ahead)), 0); });
  const WaveSet others = ~(WaveSet{1} << position);
  sleeping_ = (sleeping_ | std::exchange(eligible_, 0)) & others;
  needing(pipe_[position]) &= others;
  ready_[position] = kNever;
  now_ = next_waking_ = port_free_;
}

void WaveScheduler::remove(const WaveTiming& wave) {
  const int position = wave.position;
  if (ready_[position] < kNever) start_over(position);
  --count_;
  for (int i = position; i < count_; ++i) {
    ready_[i] = ready_[i + 1];
    pipe_[i] = pipe_[i + 1];
    waves_[i] = waves_[i + 1];
    waves_[i]->position = static_cast<std::uint8_t>(i);
  }
  const WaveSet older = (WaveSet{1} << position) - 1;
  const auto close_up = [&](WaveSet& waves) { waves = (waves & older) | (waves >> 1 & ~older); };
  close_up(eligible_);
  close_up(sleeping_);
  std::ranges::for_each(needing_, close_up);
  for_each_lane(on_wheel_, [&](int ahead) { close_up(slot(now_ + Cycles(ahead))); });
  // A policy ranks from a resident wave, so the next older one stands in for a wave that has ended.
  if (last_ >= position && last_ > 0) --last_;
}

}  // namespace gpusim::sim
