#include "isa/schedule/low_pressure.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace gpusim::isa {
namespace {

// List scheduling from the bottom (`upward`) or from the top. Nodes that free registers go at once; otherwise the base
// order decides.
class GreedyOrder {
 public:
  GreedyOrder(const Region& region, const Order& base, bool upward)
      : region_(region),
        upward_(upward),
        rank_(base.size()),
        blockers_(base.size()),
        is_placed_(base.size()),
        unread_(region.values.size()) {
    order_.reserve(base.size());
    by_rank_ = upward ? Order(base.rbegin(), base.rend()) : base;
    for (std::size_t i = 0; i < by_rank_.size(); ++i) {
      const NodeId id = by_rank_[i];
      rank_[id] = static_cast<int>(i);
      blockers_[id] = upward ? region.nodes[id].successors.size() : region.nodes[id].predecessors.size();
    }
    for (std::size_t value = 0; value < unread_.size(); ++value) unread_[value] = region.values[value].readers.size();
  }

  Order run() {
    for (const NodeId id : by_rank_) review(id);
    for (const NodeId id : by_rank_) {
      while (!is_placed_[id]) {
        while (!eager_.empty() && is_placed_[by_rank_[eager_.top()]]) eager_.pop();
        place(eager_.empty() ? id : by_rank_[eager_.top()]);
      }
    }
    if (upward_) std::ranges::reverse(order_);
    return std::move(order_);
  }

 private:
  int weight(int value) const { return pressure_weight(region_.values[value].bank); }

  // Whether the next read to be placed is the one at which the value's live range ends.
  bool next_read_is_last(int value) const {
    const RegionValue& read = region_.values[value];
    return !read.is_live_out && unread_[value] == (upward_ ? read.readers.size() : 1);
  }

  void review(NodeId id) {
    if (is_placed_[id] || blockers_[id] != 0) return;
    int written = 0;
    int ended = 0;
    for (const int value : region_.nodes[id].writes) written += weight(value);
    for (const int value : region_.nodes[id].reads) ended += next_read_is_last(value) ? weight(value) : 0;
    if (upward_ ? written > ended : ended >= written) eager_.push(rank_[id]);
  }

  void place(NodeId id) {
    is_placed_[id] = true;
    order_.push_back(id);
    const Node& node = region_.nodes[id];
    for (const int value : node.reads) {
      const bool was_last = next_read_is_last(value);
      --unread_[value];
      if (was_last == next_read_is_last(value)) continue;
      for (const NodeId reader : region_.values[value].readers) review(reader);
    }
    const auto unblock = [&](NodeId other) {
      --blockers_[other];
      review(other);
    };
    if (upward_) return void(std::ranges::for_each(node.predecessors, unblock));
    for (const Dependence& next : node.successors) unblock(next.node);
  }

  const Region& region_;
  bool upward_;
  Order by_rank_;
  std::vector<int> rank_;
  std::vector<std::size_t> blockers_;
  std::vector<bool> is_placed_;
  std::vector<std::size_t> unread_;
  std::priority_queue<int, std::vector<int>, std::greater<>> eager_;  // ranks, of which some are placed already
  Order order_;
};

}  // namespace

Order sink_to_uses(const Region& region, const Order& base) { return GreedyOrder(region, base, true).run(); }
Order raise_last_uses(const Region& region, const Order& base) { return GreedyOrder(region, base, false).run(); }

Order defer_side_work(const Region& region) {
  Order order;
  std::vector<bool> is_placed(region.nodes.size());
  for (const bool side_work : {false, true}) {
    for (NodeId root = 0; root < std::ssize(region.nodes); ++root) {
      if (region.nodes[root].is_side_work != side_work || is_placed[root]) continue;
      // Each entry is a node, and how many of its predecessors have been seen to.
      std::vector<std::pair<NodeId, std::size_t>> path{{root, 0}};
      while (!path.empty()) {
        const NodeId id = path.back().first;
        const auto& predecessors = region.nodes[id].predecessors;
        if (path.back().second < predecessors.size()) {
          const NodeId next = predecessors[path.back().second++];
          if (!is_placed[next]) path.emplace_back(next, 0);
          continue;
        }
        is_placed[id] = true;
        order.push_back(id);
        path.pop_back();
      }
    }
  }
  return order;
}

}  // namespace gpusim::isa
