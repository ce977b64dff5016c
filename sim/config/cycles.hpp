// A length of simulated time.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>

namespace gpusim::sim {

// A whole number of core cycles. It converts to and from a plain number only by name, so it cannot be added to bytes or
// passed as an index.
class Cycles {
 public:
  constexpr Cycles() = default;
  constexpr explicit Cycles(std::integral auto count) : count_(static_cast<std::uint64_t>(count)) {}

  constexpr std::uint64_t count() const { return count_; }
  // For rates and shares.
  constexpr double real() const { return static_cast<double>(count_); }

  constexpr bool operator==(const Cycles&) const = default;
  constexpr auto operator<=>(const Cycles&) const = default;  // NOLINT(modernize-use-nullptr)

 private:
  std::uint64_t count_ = 0;
};

constexpr Cycles operator+(Cycles a, Cycles b) { return Cycles(a.count() + b.count()); }
constexpr Cycles operator-(Cycles a, Cycles b) { return Cycles(a.count() - b.count()); }
constexpr Cycles& operator+=(Cycles& a, Cycles b) { return a = a + b; }
constexpr Cycles operator*(Cycles cycles, std::integral auto times) { return Cycles(cycles.count() * times); }
// Both divisions round down.
constexpr Cycles operator/(Cycles cycles, std::integral auto parts) { return Cycles(cycles.count() / parts); }
constexpr std::uint64_t operator/(Cycles whole, Cycles part) { return whole.count() / part.count(); }

// Cycles in fewer bits, for the records that the hot loop reads. The ranges of the architecture's keys make them fit.
template <std::unsigned_integral Count>
class PackedCycles {
 public:
  constexpr PackedCycles() = default;
  constexpr PackedCycles(Cycles cycles) : count_(static_cast<Count>(cycles.count())) {}
  constexpr operator Cycles() const { return Cycles(count_); }

 private:
  Count count_ = 0;
};

}  // namespace gpusim::sim
