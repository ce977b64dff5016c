// Time, and units that serve one thing at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpusim::sim {

// A number of cycles, which counters, rates and reports treat as any other count.
using Cycle = std::uint64_t;

// A point in simulated time. It never mixes with a count, so a wait cannot pass for the time at which it ends.
enum class Instant : std::uint64_t {};
inline constexpr Instant kStart{0};
// Later than any run, yet small enough to shift and to add to.
inline constexpr Instant kNever{Cycle{1} << 50};

constexpr Cycle since_start(Instant at) { return static_cast<Cycle>(at); }
constexpr Instant operator+(Instant at, Cycle cycles) { return Instant{since_start(at) + cycles}; }
constexpr Instant operator-(Instant at, Cycle cycles) { return Instant{since_start(at) - cycles}; }
constexpr Cycle operator-(Instant until, Instant from) { return since_start(until) - since_start(from); }

// A duration in fractions of a cycle, so that rates need not be whole numbers and time is still an integer.
class Ticks {
 public:
  static constexpr int kFractionBits = 10;

  constexpr Ticks() = default;
  static constexpr Ticks whole(Cycle cycles) { return Ticks(cycles << kFractionBits); }
  static Ticks of(double cycles) { return Ticks(std::llround(cycles * (1 << kFractionBits))); }

  constexpr Cycle cycles() const { return count_ >> kFractionBits; }
  constexpr Ticks operator+(Ticks other) const { return Ticks(count_ + other.count_); }
  constexpr Ticks operator*(std::uint64_t times) const { return Ticks(count_ * times); }
  constexpr auto operator<=>(const Ticks&) const = default;  // NOLINT(modernize-use-nullptr)

 private:
  constexpr explicit Ticks(std::uint64_t count) : count_(count) {}
  std::uint64_t count_ = 0;
};

// A unit that is busy until some time. Work is served in the order in which it is reserved.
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
