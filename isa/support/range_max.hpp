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
      : leaves_(static_cast<int>(std::bit_ceil(row.size()))), nodes_(2 * std::bit_ceil(row.size())) {
    for (std::size_t i = 0; i < row.size(); ++i) nodes_[leaves_ + i].max = row[i];
    for (int node = leaves_ - 1; node > 0; --node) refresh(node);
  }

  // Ranges exclude their end. Both methods climb from a range's first and last leaves, and take in the siblings that
  // lie between the two paths.
  void add(int from, int to, int amount) {
    if (from >= to) return;
    int left = leaves_ + from;
    int right = leaves_ + to - 1;
    raise(left, amount);
    if (right != left) raise(right, amount);
    while (left / 2 != right / 2) {
      raise(left | 1, left % 2 == 0 ? amount : 0);
      raise(right & ~1, right % 2 == 1 ? amount : 0);
      refresh(left /= 2);
      refresh(right /= 2);
    }
    while ((left /= 2) > 0) refresh(left);
  }

  int max() const { return nodes_[1].max; }

  int max(int from, int to) const {
    if (from >= to) return std::numeric_limits<int>::min() / 2;
    int left = leaves_ + from;
    int right = leaves_ + to - 1;
    int of_left = nodes_[left].max;
    int of_right = nodes_[right].max;
    for (; left / 2 != right / 2; left /= 2, right /= 2) {
      of_left = std::max(of_left, left % 2 == 0 ? nodes_[left + 1].max : of_left) + nodes_[left / 2].added;
      of_right = std::max(of_right, right % 2 == 1 ? nodes_[right - 1].max : of_right) + nodes_[right / 2].added;
    }
    int most = std::max(of_left, of_right);
    while ((left /= 2) > 0) most += nodes_[left].added;
    return most;
  }

 private:
  struct Node {
    int max = 0;    // without what was added to the nodes above it
    int added = 0;  // to all its leaves at once
  };

  void raise(int node, int amount) {
    nodes_[node].max += amount;
    nodes_[node].added += amount;
  }

  void refresh(int node) {
    const int child = 2 * node;
    nodes_[node].max = std::max(nodes_[child].max, nodes_[child + 1].max) + nodes_[node].added;
  }

  int leaves_;
  std::vector<Node> nodes_;
};

}  // namespace gpusim::isa
