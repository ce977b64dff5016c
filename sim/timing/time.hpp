// Points in time, fractions of a cycle, and units that serve one request at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/config/cycles.hpp"

namespace gpusim::sim {

// A point in simulated time. It never mixes with Cycles, so a wait cannot pass for the time at which it ends.
enum class Instant : std::uint64_t {};
inline constexpr Instant kStart{0};
// Later than any run, yet small enough to shift and to add to.
inline constexpr Instant kNever{std::uint64_t{1} << 50};

// The cycle's number, counted from kStart.
constexpr std::uint64_t cycle_number(Instant at) { return static_cast<std::uint64_t>(at); }
constexpr Cycles since_start(Instant at) { return Cycles(cycle_number(at)); }
constexpr Instant operator+(Instant at, Cycles cycles) { return Instant{cycle_number(at) + cycles.count()}; }
constexpr Instant operator-(Instant at, Cycles cycles) { return Instant{cycle_number(at) - cycles.count()}; }
constexpr Cycles operator-(Instant until, Instant from) { return since_start(until) - since_start(from); }

// A duration in fractions of a cycle, so that rates need not be whole numbers and time is still an integer.
class Ticks {
 public:
  static constexpr int kFractionBits = 10;

  constexpr Ticks() = default;
  static constexpr Ticks whole(Cycles cycles) { return Ticks(cycles.count() << kFractionBits); }
  static Ticks of(double cycles) { return Ticks(std::llround(cycles * (1 << kFractionBits))); }

  constexpr Cycles cycles() const { return Cycles(count_ >> kFractionBits); }
  constexpr Cycles cycles_rounded_up() const { return Ticks(count_ + (1 << kFractionBits) - 1).cycles(); }
  constexpr Ticks operator+(Ticks other) const { return Ticks(count_ + other.count_); }
  constexpr Ticks operator*(std::uint64_t times) const { return Ticks(count_ * times); }
  constexpr auto operator<=>(const Ticks&) const = default;  // NOLINT(modernize-use-nullptr)

 private:
  constexpr explicit Ticks(std::uint64_t count) : count_(count) {}
  std::uint64_t count_ = 0;
};

// A hardware unit that is busy until some time. Work is served in the order in which it is reserved.
class Port {
 public:
  // Returns when the work starts.
  Instant reserve(Instant at, Ticks work) {
    const Ticks start = std::max(free_, Ticks::whole(since_start(at)));
    free_ = start + work;
    return kStart + start.cycles();
  }
  Instant free_at() const { return kStart + free_.cycles(); }

 private:
  Ticks free_;
};

}  // namespace gpusim::sim
