#include "sim/timing/wave_scheduler.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim::sim {

Priorities::Priorities(const IssueTiming& issue) {
  const SchedulerPolicy policy = scheduler_policy(issue.scheduler);
  for (int last = 0; last < kMostWavesPerSimd; ++last) {
    std::array<int, kMostWavesPerSimd> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int wave) { return policy(wave, {last, issue.group_waves}); });
    is_by_age_ &= std::is_sorted(order.begin() + (order[0] == last ? 1 : 0), order.end());
    for (int rank = 0; rank < kMostWavesPerSimd; ++rank) {
      rows_[last][order[rank]] = static_cast<std::uint16_t>(rank * kMostWavesPerSimd + order[rank]);
    }
  }
}

void WaveScheduler::add(WaveTiming& wave) {
  wave.position = static_cast<std::uint8_t>(count_);
  waves_[count_++] = &wave;
}

void WaveScheduler::wake_until(Instant until) {
  awake_ = 0;
  next_waking_ = kNever;
  for (int i = 0; i < count_; ++i) {
    awake_ |= static_cast<std::uint32_t>(ready_[i] <= until) << i;
    next_waking_ = std::min(next_waking_, ready_[i] <= until ? kNever : ready_[i]);
  }
}

void WaveScheduler::remove(const WaveTiming& wave) {
  const int position = wave.position;
  --count_;
  for (int i = position; i < count_; ++i) {
    ready_[i] = ready_[i + 1];
    pipe_[i] = pipe_[i + 1];
    waves_[i] = waves_[i + 1];
    waves_[i]->position = static_cast<std::uint8_t>(i);
  }
  ready_[count_] = kNever;
  const std::uint32_t older = (1U << position) - 1;
  awake_ = (awake_ & older) | (awake_ >> 1 & ~older);
  // A policy ranks from a resident wave, so the next older one stands in for a wave that has ended.
  if (last_ >= position && last_ > 0) --last_;
}

}  // namespace gpusim::sim
