// A segment tree: adds to a range of numbers, and gives the maximum of a range, in logarithmic time.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

namespace gpusim::isa {

class RangeMax {
 public:
  explicit RangeMax(const std::vector<int>& row)
      : size_(static_cast<int>(std::bit_ceil(row.size()))), max_(2 * size_), added_(2 * size_) {
    std::ranges::copy(row, max_.begin() + size_);
    for (int node = size_ - 1; node > 0; --node) max_[node] = std::max(max_[2 * node], max_[2 * node + 1]);
  }

  // Ranges exclude their end.
  void add(int from, int to, int amount) { add(1, 0, size_, from, to, amount); }
  int max(int from, int to) const { return max(1, 0, size_, from, to); }

 private:
  void add(int node, int low, int high, int from, int to, int amount) {
    if (to <= low || high <= from) return;
    if (from <= low && high <= to) {
      max_[node] += amount;
      added_[node] += amount;
      return;
    }
    add(2 * node, low, (low + high) / 2, from, to, amount);
    add(2 * node + 1, (low + high) / 2, high, from, to, amount);
    max_[node] = std::max(max_[2 * node], max_[2 * node + 1]) + added_[node];
  }

  int max(int node, int low, int high, int from, int to) const {
    if (to <= low || high <= from) return std::numeric_limits<int>::min() / 2;
    if (from <= low && high <= to) return max_[node];
    return std::max(max(2 * node, low, (low + high) / 2, from, to),
                    max(2 * node + 1, (low + high) / 2, high, from, to)) +
           added_[node];
  }

  int size_;
  std::vector<int> max_;
  std::vector<int> added_;
};

}  // namespace gpusim::isa
