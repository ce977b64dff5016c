// Lifetimes on one axis for the whole function: instruction k reads at point 2k and writes at 2k + 1.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/analysis/liveness.hpp"

namespace gpusim::isa {

using Point = std::uint32_t;

struct Span {
  Point from = 0;
  Point to = 0;  // exclusive
};

// Sorted and disjoint.
using Lifetime = std::vector<Span>;

bool covers(const Lifetime& lifetime, Point point);
bool overlap(const Lifetime& a, const Lifetime& b);
void absorb(Lifetime& into, const Lifetime& other);

struct Lifetimes {
  Liveness liveness;
  ValueMap<Lifetime> of;
  BlockMap<Point> block_start;  // then the end of the last block
};

// Not for SSA form.
Lifetimes compute_lifetimes(const Function& function, const ValueFilter& tracked);

// When each of a row of cells, registers or spill slots, is taken.
class Timeline {
 public:
  bool is_free(std::uint32_t cell, const Lifetime& lifetime) const;
  void take(std::uint32_t cell, const Lifetime& lifetime);
  // The highest cell ever taken, plus one.
  std::uint32_t used() const { return static_cast<std::uint32_t>(rows_.size()); }

 private:
  std::vector<std::vector<std::uint64_t>> rows_;  // a bit a point
};

}  // namespace gpusim::isa
