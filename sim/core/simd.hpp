// One SIMD's wave scheduler.
#pragma once

#include <array>
#include <cstdint>

#include "sim/arch/arch.hpp"
#include "sim/arch/schedulers.hpp"
#include "sim/core/wave_timing.hpp"

namespace gpusim::sim {

// A scheduling policy as a table, so that choosing a wave calls nothing.
class Priorities {
 public:
  static constexpr int kBits = 10;
  using Row = std::array<std::uint16_t, kMostWavesPerSimd>;

  explicit Priorities(const IssueTiming& issue);

  // For each wave, its rank above its position: the lower, the sooner it issues.
  const Row& after(int last_issued) const { return rows_[last_issued]; }

 private:
  std::array<Row, kMostWavesPerSimd> rows_{};
};

class Simd {
 public:
  struct Choice {
    Cycle time;
    int position;
  };

  // The wave that issues next, and when. `pipes` says from when each pipe takes an instruction.
  Choice choose(const Priorities& priorities, const Cycle* pipes) const {
    const Priorities::Row& ranks = priorities.after(last_);
    const bool is_greedy = ranks[last_] < kMostWavesPerSimd;
    if (is_greedy && std::max(ready_[last_], pipes[pipe_[last_]]) <= port_free_) return {port_free_, last_};
    std::uint64_t best = kNever << Priorities::kBits;
    for (int i = 0; i < count_; ++i) {
      best = std::min(best, std::max(std::max(ready_[i], port_free_), pipes[pipe_[i]]) << Priorities::kBits | ranks[i]);
    }
    return {best >> Priorities::kBits, static_cast<int>(best % kMostWavesPerSimd)};
  }

  WaveTiming& wave(int position) const { return *waves_[position]; }
  int count() const { return count_; }
  Cycle port_free() const { return port_free_; }

  void issued(int position, Cycle port_free) {
    last_ = position;
    port_free_ = port_free;
  }
  void set_next(int position, Cycle ready, int pipe) {
    ready_[position] = ready;
    pipe_[position] = static_cast<std::uint8_t>(pipe);
  }

  void add(WaveTiming& wave);
  void remove(const WaveTiming& wave);

  // No wave issues before this.
  Cycle next_event = kNever;

 private:
  Cycle port_free_ = 0;
  int count_ = 0;
  int last_ = 0;
  // By age, oldest first.
  std::array<std::uint8_t, kMostWavesPerSimd> pipe_{};
  std::array<Cycle, kMostWavesPerSimd> ready_{kNever};
  std::array<WaveTiming*, kMostWavesPerSimd> waves_{};
};

}  // namespace gpusim::sim
