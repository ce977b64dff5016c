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
      : region_(region), upward_(upward), nodes_(base.size()), unread_(region.values.size()) {
    order_.reserve(base.size());
    by_rank_ = upward ? Order(base.rbegin(), base.rend()) : base;
    for (std::size_t i = 0; i < by_rank_.size(); ++i) {
      const NodeId id = by_rank_[i];
      const Node& node = region.nodes[id];
      State& state = nodes_[id];
      state.rank = static_cast<int>(i);
      state.blockers = static_cast<int>(upward ? node.successors.size() : node.predecessors.size());
      for (const int value : node.writes) state.growth += weight(value);
    }
    for (int value = 0; value < std::ssize(unread_); ++value) {
      unread_[value] = region.values[value].readers.size();
      if (!next_read_is_last(value)) continue;
      for (const NodeId reader : region.values[value].readers) nodes_[reader].growth -= weight(value);
    }
  }

  Order run() {
    for (const NodeId id : by_rank_) review(id);
    for (const NodeId id : by_rank_) {
      while (!nodes_[id].is_placed) {
        while (!eager_.empty() && nodes_[by_rank_[eager_.top()]].is_placed) eager_.pop();
        place(eager_.empty() ? id : by_rank_[eager_.top()]);
      }
    }
    if (upward_) std::ranges::reverse(order_);
    return std::move(order_);
  }

 private:
  struct State {
    int rank = 0;
    int blockers = 0;
    int growth = 0;  // the weight of its results, less that of the values whose live ranges it would end
    bool is_queued = false;
    bool is_placed = false;
  };

  int weight(int value) const { return pressure_weight(region_.values[value].bank); }

  // Whether the next read to be placed is the one at which the value's live range ends.
  bool next_read_is_last(int value) const {
    const RegionValue& read = region_.values[value];
    return !read.is_live_out && unread_[value] == (upward_ ? read.readers.size() : 1);
  }

  void review(NodeId id) {
    State& state = nodes_[id];
    if (state.is_queued || state.blockers != 0 || (upward_ ? state.growth <= 0 : state.growth > 0)) return;
    state.is_queued = true;
    eager_.push(state.rank);
  }

  void place(NodeId id) {
    nodes_[id].is_placed = nodes_[id].is_queued = true;
    order_.push_back(id);
    const Node& node = region_.nodes[id];
    for (const int value : node.reads) {
      const bool was_last = next_read_is_last(value);
      --unread_[value];
      if (was_last == next_read_is_last(value)) continue;
      for (const NodeId reader : region_.values[value].readers) {
        nodes_[reader].growth += was_last ? weight(value) : -weight(value);
        review(reader);
      }
    }
    const auto unblock = [&](NodeId other) {
      --nodes_[other].blockers;
      review(other);
    };
    if (upward_) return void(std::ranges::for_each(node.predecessors, unblock));
    for (const Dependence& next : node.successors) unblock(next.node);
  }

  const Region& region_;
  bool upward_;
  Order by_rank_;
  std::vector<State> nodes_;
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
