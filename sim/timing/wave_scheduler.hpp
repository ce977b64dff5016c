// One SIMD's wave scheduler.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "sim/config/arch.hpp"
#include "sim/config/schedulers.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

// A bit for each of a SIMD's waves. They have positions by age, the oldest 0.
using WaveSet = std::uint32_t;
static_assert(kMostWavesPerSimd == 32);

// A scheduling policy as a table, so that choosing a wave calls nothing.
class Priorities {
 public:
  explicit Priorities(const IssueTiming& issue);

  // The position of the one that issues, of some waves that all could.
  int first_of(WaveSet waves, int last_issued) const {
    if (!is_by_age_) [[unlikely]]
      return first_by_rank(waves, last_issued);
    const WaveSet kept = waves & greedy_ & WaveSet{1} << last_issued;
    return std::countr_zero(kept != 0 ? kept : waves);
  }
  // Whether a wave always keeps the SIMD while it can issue.
  bool is_greedy() const { return greedy_ == ~WaveSet{0}; }

 private:
  int first_by_rank(WaveSet waves, int last_issued) const;

  // Whether the oldest ready wave always issues, unless the policy is greedy and the last wave can go on.
  bool is_by_age_ = true;
  WaveSet greedy_ = 0;  // the waves that keep the SIMD while they can
  // By the position that issued last, and then by position: the lowest rank issues.
  std::array<std::array<std::uint8_t, kMostWavesPerSimd>, kMostWavesPerSimd> ranks_{};
};

// Waves that wait for their operands are kept on a timing wheel (Varghese and Lauck, 1987), so that a choice looks only
// at those that are ready.
class WaveScheduler {
 public:
  struct Choice {
    Instant time;
    int position;
  };

  // The wave that issues next, and when. `pipes` says from when each pipe takes an instruction. Those times must
  // not go back, since the wheel moves on past the cycles in which they kept every wave waiting.
  [[gnu::always_inline]] Choice choose(const Priorities& priorities, const Pipes::ReadyTimes& pipes) {
    for (;;) {
      if (now_ >= next_waking_) [[unlikely]]
        place_sleepers();
      Instant next = next_waking_;
      for (WaveSet left = eligible_; left != 0;) {
        const int position = priorities.first_of(left, last_);
        const auto pipe = static_cast<std::size_t>(pipe_[position]);
        if (pipes[pipe] <= now_) [[likely]]
          return {now_, position};
        next = std::min(next, pipes[pipe]);
        left &= ~needing_[pipe];
      }
      next = std::min(next, next_on_wheel());
      if (next >= kNever) return {kNever, 0};
      skip_to(next);
    }
  }

  // All that could issue at the time of the last choice.
  WaveSet ready_waves(const Pipes::ReadyTimes& pipes) const {
    WaveSet ready = eligible_;
    for (std::size_t pipe = 0; pipe < pipes.size(); ++pipe) ready &= pipes[pipe] <= now_ ? ready : ~needing_[pipe];
    return ready;
  }
  // Issues none of them in that cycle.
  void stay_idle() { hold_port(now_ + Cycles(1)); }

  int last_issued() const { return last_; }
  WaveTiming& wave(int position) const { return *waves_[position]; }
  int count() const { return count_; }
  Instant port_free() const { return port_free_; }

  // Of the wave that was chosen last.
  [[gnu::always_inline]] void issued(int position, Instant port_free) {
    take(position);
    ready_[position] = kNever;
    hold_port(port_free);
  }
  // The same, for a wave that is next ready at a known time after this cycle.
  [[gnu::always_inline]] void issued(int position, Instant port_free, Instant ready, isa::Pipe pipe) {
    take(position);
    ready_[position] = ready;
    pipe_[position] = pipe;
    place_ahead(position, ready, pipe);
    hold_port(port_free);
  }
  void set_next(int position, Instant ready, isa::Pipe pipe) {
    if (ready_[position] < kNever || (ready < now_ && port_free_ < now_)) [[unlikely]]
      start_over(position);
    ready_[position] = ready;
    pipe_[position] = pipe;
    if (ready < kNever) place(position);
  }

  void add(WaveTiming& wave);
  void remove(const WaveTiming& wave);

  // The waves that may issue before some time.
  WaveSet due_before(Instant time) const {
    WaveSet due = 0;
    for (int i = 0; i < count_; ++i) due |= WaveSet{ready_[i] < time} << i;
    return due;
  }

 private:
  static constexpr std::uint64_t kWheelCycles = 64;

  WaveSet& slot(Instant at) { return wheel_[cycle_number(at) % kWheelCycles]; }
  WaveSet& needing(isa::Pipe pipe) { return needing_[static_cast<std::size_t>(pipe)]; }
  Instant next_on_wheel() const { return on_wheel_ != 0 ? now_ + Cycles(std::countr_zero(on_wheel_)) : kNever; }

  void take(int position) {
    eligible_ ^= WaveSet{1} << position;
    needing(pipe_[position]) ^= WaveSet{1} << position;
    last_ = position;
  }

  [[gnu::always_inline]] void place_ahead(int position, Instant ready, isa::Pipe pipe) {
    const WaveSet own = WaveSet{1} << position;
    needing(pipe) |= own;
    if (const std::uint64_t ahead = (ready - now_).count(); ahead < kWheelCycles) [[likely]] {
      slot(ready) |= own;
      on_wheel_ |= std::uint64_t{1} << ahead;
    } else {
      sleeping_ |= own;
      next_waking_ = std::min(next_waking_, ready);
    }
  }

  void place(int position) {
    if (ready_[position] > now_) return place_ahead(position, ready_[position], pipe_[position]);
    needing(pipe_[position]) |= WaveSet{1} << position;
    eligible_ |= WaveSet{1} << position;
  }

  // No slot before that time may have waves.
  [[gnu::always_inline]] void skip_to(Instant time) {
    on_wheel_ = on_wheel_ >> (time - now_).count() % kWheelCycles & ~std::uint64_t{1};
    now_ = time;
    eligible_ |= std::exchange(slot(time), 0);
  }

  [[gnu::always_inline]] void hold_port(Instant until) {
    port_free_ = until;
    if (until == now_ + Cycles(1)) [[likely]]
      return skip_to(now_ + Cycles(1));
    while (next_on_wheel() < until) skip_to(next_on_wheel());
    skip_to(until);
  }

  void place_sleepers();
  // Turns the wheel back to when the port is free, and forgets when one wave is ready.
  void start_over(int position);

  Instant port_free_ = kStart;  // of the issue port
  Instant now_ = kStart;        // of the wheel. If it is later, no wave can issue before it
  // A wave whose time is known is eligible, on the wheel, or sleeps until the wheel comes near that time.
  WaveSet eligible_ = 0;
  WaveSet sleeping_ = 0;
  std::uint64_t on_wheel_ = 0;    // a bit for each cycle from `now_` on whose slot has waves
  Instant next_waking_ = kNever;  // no sleeping wave is ready before this
  int count_ = 0;
  int last_ = 0;                                           // the position that issued last
  std::array<WaveSet, isa::kPipeNames.size()> needing_{};  // by pipe
  std::array<WaveSet, kWheelCycles> wheel_{};
  // By position.
  std::array<isa::Pipe, kMostWavesPerSimd> pipe_{};
  std::array<Instant, kMostWavesPerSimd> ready_{};
  std::array<WaveTiming*, kMostWavesPerSimd> waves_{};
};

}  // namespace gpusim::sim
