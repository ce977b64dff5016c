// Where a resident wave's cycles go. Each cycle lands in exactly one state.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/timing/time.hpp"

namespace gpusim::sim {

enum class Activity : std::uint8_t {
  Issue,
  NotSelected,   // ready, while the scheduler served another wave
  Dependency,    // waiting for an arithmetic result
  PipeBusy,      // its arithmetic pipe is taken
  RegisterBank,  // reading operands that share a bank
  Branch,
  Fetch,  // waiting for the instruction cache
  Barrier,
  Memory,       // waiting for global memory or a local array
  MemoryQueue,  // the queue in front of L1 is full
  Spill,        // waiting for a reload, or to issue spill code
  Shared,       // waiting for shared memory or a shuffle, or for room in their queue
  Constant,
  Texture,
  Drain,     // ended, with accesses still in flight
  Wgmma,     // waiting for a wgmma, or for the rest of its warpgroup
  Mbarrier,  // asleep until arrivals or copies complete a phase
};

inline constexpr auto kActivityNames = std::to_array<std::string_view>(
    {"issue", "not_selected", "dependency", "pipe_busy", "register_bank", "branch", "fetch", "barrier", "memory",
     "memory_queue", "spill", "shared", "constant", "texture", "drain", "wgmma", "mbarrier"});

// The time until which something waits, and why. The later of two is also the greater, so max() keeps the reason.
class Wait {
 public:
  constexpr Wait() = default;
  constexpr Wait(Instant until, Activity reason)
      : bits_(cycle_number(until) << kReasonBits | static_cast<std::uint64_t>(reason)) {}

  constexpr Instant until() const { return Instant{bits_ >> kReasonBits}; }
  constexpr Activity reason() const { return static_cast<Activity>(bits_ & ((1U << kReasonBits) - 1)); }
  constexpr bool operator<(const Wait& other) const { return bits_ < other.bits_; }
  constexpr bool operator==(const Wait&) const = default;
  // By value, of which compilers make a conditional move.
  friend constexpr Wait later(Wait a, Wait b) { return a.bits_ < b.bits_ ? b : a; }

 private:
  static constexpr int kReasonBits = 5;
  static_assert(kActivityNames.size() <= 1 << kReasonBits);
  std::uint64_t bits_ = 0;
};

}  // namespace gpusim::sim
