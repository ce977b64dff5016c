// A wave scheduler that a user of the library supplies, and what it is shown. The public header has the same in its own
// types, and says what each field means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>

#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

struct ScheduledWave {
  std::uint64_t id = 0;
  std::uint64_t block = 0;
  std::uint32_t slot = 0;
  std::uint32_t block_slot = 0;
  std::uint32_t wave = 0;
  Instant started = kStart;
  Instant last_issue = kStart;
  std::uint64_t issued = 0;
  Instant first_held = kNever;  // since its last issue: it was ready, and the policy left the cycle unused
  // These are brought up to date for each choice.
  const TimedOp* op = nullptr;
  std::uint32_t pc = 0;
  Activity state = Activity::NotSelected;
  bool is_ready = false;
  bool awaits_memory = false;
  bool is_at_barrier = false;
  std::uint32_t block_waves = 0;
  std::uint32_t block_waves_at_barrier = 0;
};

class SchedulingPolicy {
 public:
  virtual ~SchedulingPolicy() = default;

  // `waves` are by age. Nothing leaves the cycle unused.
  virtual std::optional<std::size_t> choose(Instant now, std::span<const ScheduledWave> waves, std::size_t last) = 0;
  // One of the waves that `choose` has just been shown.
  virtual void on_issue(std::size_t chosen) = 0;
  virtual void on_start(const ScheduledWave& wave) = 0;
  virtual void on_exit(const ScheduledWave& wave) = 0;
  virtual void on_l1_access(const ScheduledWave& wave, Instant now, LineId line, bool is_write, bool is_hit) = 0;
  virtual void on_l1_eviction(const ScheduledWave& owner, Instant now, LineId line) = 0;
};

struct SimdPlace {
  std::uint32_t sm = 0;
  std::uint32_t simd = 0;
  std::uint32_t simds = 0;
  std::uint32_t wave_slots = 0;  // both of the SM, as far as the launch uses them
  std::uint32_t block_slots = 0;
  std::uint32_t l1_lines = 0;
  SchedulingPolicy* first = nullptr;  // that of the SM's first SIMD, for the others
};

// Called for each SIMD whenever the timing of a launch starts. Never gives null.
using SchedulerFactory = std::function<std::unique_ptr<SchedulingPolicy>(const SimdPlace&)>;

// A policy has chosen a wave that cannot issue, or holds its waves for ever. It is no InputError, since a sweep would
// put that down to one budget and go on.
class SchedulerError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpusim::sim
