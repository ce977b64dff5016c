// Live ranges, as intervals of points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "isa/alloc/registers.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/support/small_vector.hpp"

namespace gpusim::isa {

struct Span {
  Point from = 0;
  Point to = 0;  // exclusive
};

// A live range: sorted and disjoint spans.
using Lifetime = SmallVector<Span, 2>;

inline bool covers(const Lifetime& lifetime, Point point) {
  const auto span = lifetime.size() == 1 ? lifetime.begin() : std::ranges::upper_bound(lifetime, point, {}, &Span::to);
  return span != lifetime.end() && span->from <= point && point < span->to;
}
bool overlap(const Lifetime& a, const Lifetime& b);
// Adds the spans of `other`, which must not overlap `into`.
void absorb(Lifetime& into, const Lifetime& other);

// A live range that absorbs many others, in any order. It is kept in parts, each under half as long as the one before,
// so that a span is moved only a logarithmic number of times.
class GrowingLifetime {
 public:
  GrowingLifetime() = default;
  explicit GrowingLifetime(Lifetime first) : latest_(std::move(first)) {}

  bool empty() const { return latest_.empty(); }
  bool overlaps(const Lifetime& other) const;
  bool overlaps(const GrowingLifetime& other) const;
  // Both leave `other` empty. The two must not overlap.
  void absorb(Lifetime& other);
  void absorb(GrowingLifetime& other);

 private:
  std::size_t longest_part() const { return earlier_.empty() ? latest_.size() : earlier_.front().size(); }

  std::vector<Lifetime> earlier_;
  Lifetime latest_;
};

struct Lifetimes {
  Liveness liveness;
  ValueMap<Lifetime> of;

  Point start_of(BlockId block) const { return liveness.occurrences.start_of(block); }
};

// Not for SSA form.
ValueMap<Lifetime> lifetimes_of(const Function& function, const Liveness& liveness);
Lifetimes compute_lifetimes(const Function& function, const ValueFilter auto& tracked) {
  Liveness liveness = compute_liveness(function, tracked);
  ValueMap<Lifetime> lifetimes = lifetimes_of(function, liveness);
  return {std::move(liveness), std::move(lifetimes)};
}

// The points at which each register is occupied.
class Timeline {
 public:
  bool is_free(Register reg, const Lifetime& lifetime) const;
  bool is_taken_at(Register reg, Point point) const {
    const auto cell = static_cast<std::size_t>(index_of(reg));
    return cell < rows_.size() && point / 64 < rows_[cell].size() && (rows_[cell][point / 64] >> point % 64 & 1) != 0;
  }
  void take(Register reg, const Lifetime& lifetime);
  // The highest register ever taken, plus one.
  std::uint32_t used() const { return static_cast<std::uint32_t>(rows_.size()); }

 private:
  std::vector<std::vector<std::uint64_t>> rows_;  // a bit for each point
};

}  // namespace gpusim::isa
