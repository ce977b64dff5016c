// The lines that L1 holds for a moment before it writes them through, so that a thread's neighbouring stores leave as
// one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

class StoreMerger {
 public:
  explicit StoreMerger(Cycles window) : window_(window) {}

  // Starts a store, whose lines are written from `at` on.
  void begin(Instant at) {
    std::erase_if(held_, [&](const Held& held) { return held.leaves <= at; });
    earlier_ = held_.size();
    now_ = at;
  }

  // What L2 must still hear of one of its lines. Each merge holds the line for longer.
  LineAccess merge(LineAccess write) {
    if (window_ == Cycles(0) || write.is_local) return write;
    const auto end = held_.begin() + static_cast<std::ptrdiff_t>(earlier_);
    const auto held = std::ranges::find(held_.begin(), end, write.line, &Held::line);
    if (held == end) {
      held_.push_back({write.line, write.sectors, now_ + window_});
      return write;
    }
    held->leaves = now_ + window_;
    const auto fresh = static_cast<Sectors>(write.sectors & ~held->sectors);
    held->sectors |= fresh;
    write.is_merged = fresh == 0;
    if (fresh != 0) write.sectors = fresh;
    return write;
  }

 private:
  struct Held {
    LineId line;
    Sectors sectors;
    Instant leaves;
  };

  Cycles window_;
  std::vector<Held> held_;
  std::size_t earlier_ = 0;  // how many of them are from earlier stores
  Instant now_ = kStart;
};

}  // namespace gpusim::sim
