// One SIMD's wave scheduler.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "sim/config/arch.hpp"
#include "sim/config/schedulers.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

// A scheduling policy as a table, so that choosing a wave calls nothing.
class Priorities {
 public:
  static constexpr int kBits = 10;  // of an entry
  static_assert(kMostWavesPerSimd * kMostWavesPerSimd <= 1 << kBits);
  using Row = std::array<std::uint16_t, kMostWavesPerSimd>;

  explicit Priorities(const IssueTiming& issue);

  // By position: rank * kMostWavesPerSimd + position. Among ready waves the lowest entry issues.
  const Row& after(int last_issued) const { return rows_[last_issued]; }

  // Whether the oldest ready wave always issues, unless the policy is greedy and the last wave can go on.
  bool is_by_age() const { return is_by_age_; }

 private:
  std::array<Row, kMostWavesPerSimd> rows_{};
  bool is_by_age_ = true;
};

// Its waves have positions by age, the oldest 0.
class WaveScheduler {
 public:
  struct Choice {
    Instant time;
    int position;
  };

  // The wave that issues next, and when. `pipes` says from when each pipe takes an instruction.
  Choice choose(const Priorities& priorities, const Instant* pipes) {
    const Priorities::Row& ranks = priorities.after(last_);
    const bool is_greedy = ranks[last_] < kMostWavesPerSimd;
    if (is_greedy && std::max(ready_[last_], pipes[pipe_[last_]]) <= port_free_) return {port_free_, last_};
    // Waves are tried oldest first, so by age the first that can issue at once is the choice.
    const Instant unbeatable = priorities.is_by_age() && port_free_ < next_waking_ ? port_free_ : kNever + Cycles(1);
    for (;;) {
      // A start time above a table entry, so that one comparison orders by time and then by rank.
      std::uint64_t best = cycle_number(kNever) << Priorities::kBits;
      for (std::uint32_t left = awake_; left != 0; left &= left - 1) {
        const int i = std::countr_zero(left);
        const Instant start = std::max(std::max(ready_[i], port_free_), pipes[pipe_[i]]);
        if (start == unbeatable) return {start, i};
        best = std::min(best, cycle_number(start) << Priorities::kBits | ranks[i]);
      }
      const Instant time{best >> Priorities::kBits};
      if (time < next_waking_ || next_waking_ >= kNever) return {time, static_cast<int>(best % kMostWavesPerSimd)};
      wake_until(std::max(next_waking_, port_free_) + kSleepThreshold);
    }
  }

  void prefetch_ready(Instant before) const {
    for (int i = 0; i < count_ && next_event < before; ++i) {
      if (ready_[i] < before) prefetch(*waves_[i]);
    }
  }

  WaveTiming& wave(int position) const { return *waves_[position]; }
  int count() const { return count_; }
  Instant port_free() const { return port_free_; }

  void issued(int position, Instant port_free) {
    last_ = position;
    port_free_ = port_free;
  }
  void set_next(int position, Instant ready, int pipe) {
    ready_[position] = ready;
    pipe_[position] = static_cast<std::uint8_t>(pipe);
    const bool sleeps = ready > port_free_ + kSleepThreshold;
    awake_ = (awake_ & ~(1U << position)) | static_cast<std::uint32_t>(!sleeps) << position;
    next_waking_ = std::min(next_waking_, sleeps ? ready : kNever);
  }

  void add(WaveTiming& wave);
  void remove(const WaveTiming& wave);

  // No wave issues before this.
  Instant next_event = kNever;

 private:
  // A wave that waits longer than this sleeps: `choose` skips it until it is nearly ready. This only saves host time.
  static constexpr Cycles kSleepThreshold{48};

  void wake_until(Instant until);

  Instant port_free_ = kStart;    // of the issue port
  std::uint32_t awake_ = 0;       // a bit for each position
  Instant next_waking_ = kNever;  // no sleeping wave is ready before this
  int count_ = 0;
  int last_ = 0;  // the position that issued last
  // By position.
  std::array<std::uint8_t, kMostWavesPerSimd> pipe_{};
  std::array<Instant, kMostWavesPerSimd> ready_{kNever};
  std::array<WaveTiming*, kMostWavesPerSimd> waves_{};
};

}  // namespace gpusim::sim
