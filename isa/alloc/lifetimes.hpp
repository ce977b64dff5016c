// Live ranges, as intervals of points.
#pragma once

#include <cstdint>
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

bool covers(const Lifetime& lifetime, Point point);
bool overlap(const Lifetime& a, const Lifetime& b);
// Adds the spans of `other`, which must not overlap `into`.
void absorb(Lifetime& into, const Lifetime& other);

struct Lifetimes {
  Liveness liveness;
  ValueMap<Lifetime> of;

  Point start_of(BlockId block) const { return liveness.occurrences.start_of(block); }
};

// Not for SSA form.
ValueMap<Lifetime> lifetimes_of(const Function& function, const Liveness& liveness);
Lifetimes compute_lifetimes(const Function& function, const ValueFilter& tracked);

// The points at which each of a row of cells, which are registers or words of a spill area, is occupied.
class Timeline {
 public:
  bool is_free(std::uint32_t cell, const Lifetime& lifetime) const;
  void take(std::uint32_t cell, const Lifetime& lifetime);
  bool is_free(Register reg, const Lifetime& lifetime) const { return is_free(index_of(reg), lifetime); }
  void take(Register reg, const Lifetime& lifetime) { take(index_of(reg), lifetime); }
  // The highest cell ever taken, plus one.
  std::uint32_t used() const { return static_cast<std::uint32_t>(rows_.size()); }

 private:
  std::vector<std::vector<std::uint64_t>> rows_;  // a bit for each point
};

}  // namespace gpusim::isa
