// Time, and units that serve one thing at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpusim::sim {

using Cycle = std::uint64_t;
// Later than any run, yet small enough to shift and to add to.
inline constexpr Cycle kNever = Cycle{1} << 50;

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
  Cycle reserve(Cycle at, Ticks work) {
    const Ticks start = std::max(free_, Ticks::whole(at));
    free_ = start + work;
    return start.cycles();
  }
  void block_until(Cycle until) { free_ = std::max(free_, Ticks::whole(until)); }
  Cycle free_at() const { return free_.cycles(); }

 private:
  Ticks free_;
};

}  // namespace gpusim::sim
