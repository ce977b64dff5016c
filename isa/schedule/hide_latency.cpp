// Every node has a deadline: the latest cycle at which it could issue without holding up the base order. The head of
// the base order can always issue; another node may go ahead of it if its results have registers for as long as they
// are early.
#include "isa/schedule/hide_latency.hpp"

#include <array>
#include <optional>
#include <queue>
#include <set>
#include <utility>

#include "isa/support/range_max.hpp"

namespace gpusim::isa {
namespace {

// How far ahead of the head, in its issue slots, a node may be taken to fill a gap.
constexpr long kWindow = 16;
// The most ready nodes that are tried for one issue slot.
constexpr int kCandidates = 12;
// A node that does not fit is tried again when the head has covered this fraction of the distance to it.
constexpr int kRetryDivisor = 16;
// A branch waits about this many times longer for its predicate than arithmetic does for a source.
constexpr int kBranchLatencyFactor = 3;

class LatencyHider {
 public:
  LatencyHider(const Region& region, const Order& base, const BankCounts& limits)
      : region_(region),
        base_(base),
        limits_(limits),
        position_(base.size()),
        due_(base.size()),
        deadline_(base.size()),
        ready_at_(base.size()),
        blockers_(base.size()),
        is_placed_(base.size()),
        readers_(region.values.size()),
        live_(region.live_in) {
    const std::vector<BankCounts> pressure = pressure_along(region, base);
    std::vector<int> row(pressure.size());
    order_.reserve(base.size());
    // Moving a node ahead adds no more than its results at any position, so some banks cannot reach their limits.
    BankCounts written{};
    for (const Node& node : region.nodes) {
      for (const int value : node.writes) ++written[index_of(region.values[value].bank)];
    }
    for (int bank = 0; bank < kBankCount; ++bank) {
      if (written[bank] == 0) continue;
      std::ranges::transform(pressure, row.begin(), [&](const BankCounts& counts) { return counts[bank]; });
      if (std::ranges::max(row) + written[bank] > limits[bank]) pressure_[bank].emplace(row);
    }
    set_deadlines();
  }

  Order run() {
    for (const NodeId id : base_) {
      if (blockers_[id] == 0) ready_.emplace(deadline_[id], position_[id]);
    }
    for (; head_ < std::ssize(base_); ++head_) {
      for (; !deferred_.empty() && deferred_.top().first <= head_; deferred_.pop()) {
        const NodeId id = deferred_.top().second;
        if (!is_placed_[id]) ready_.emplace(deadline_[id], position_[id]);
      }
      while (!is_placed_[base_[head_]]) place(choose());
    }
    return std::move(order_);
  }

 private:
  void set_deadlines() {
    long end = 0;
    for (int position = 0; position < std::ssize(base_); ++position) {
      const NodeId id = base_[position];
      position_[id] = position;
      due_[id] = deadline_[id] = std::exchange(end, end + region_.nodes[id].issue_cycles);
      blockers_[id] = region_.nodes[id].predecessors.size();
      for (const int value : region_.nodes[id].reads) readers_[value].push_back(position);
    }
    for (auto id = base_.rbegin(); id != base_.rend(); ++id) {
      const Node& node = region_.nodes[*id];
      long& deadline = deadline_[*id];
      for (const Dependence& next : node.successors) deadline = std::min(deadline, deadline_[next.node] - next.latency);
      for (const int value : node.writes) {
        const int factor = region_.values[value].bank == Bank::Predicate ? kBranchLatencyFactor : 1;
        if (region_.values[value].is_live_out)
          deadline = std::min(deadline, end - static_cast<long>(factor) * node.latency);
      }
    }
  }

  NodeId choose() {
    const NodeId head = base_[head_];
    const long horizon = due_[head] + kWindow * region_.nodes[head].issue_cycles;
    NodeId best = head;
    int tried = 0;
    for (auto entry = ready_.begin(); entry != ready_.end() && entry->first <= horizon && tried < kCandidates;) {
      const NodeId id = base_[entry->second];
      if (id != head && !fits(id)) {
        deferred_.emplace(head_ + 1 + (position_[id] - head_) / kRetryDivisor, id);
        entry = ready_.erase(entry);
        continue;
      }
      if (ready_at_[id] <= clock_) return id;
      if (ready_at_[id] < ready_at_[best]) best = id;
      ++entry;
      ++tried;
    }
    return best;
  }

  // The position of the last node but this one that has yet to read the value, or -1.
  int last_other_read(int value, NodeId id) {
    auto& positions = readers_[value];
    while (!positions.empty() && is_placed_[base_[positions.back()]]) positions.pop_back();
    if (positions.empty() || positions.back() != position_[id]) return positions.empty() ? -1 : positions.back();
    while (positions.size() > 1 && is_placed_[base_[positions[positions.size() - 2]]])
      positions.erase(positions.end() - 2);
    return positions.size() > 1 ? positions[positions.size() - 2] : -1;
  }

  bool fits(NodeId id) {
    BankCounts growth{};
    for (const int value : region_.nodes[id].writes) ++growth[index_of(region_.values[value].bank)];
    for (const int value : region_.nodes[id].reads) {
      if (!region_.values[value].is_live_out && last_other_read(value, id) < 0)
        --growth[index_of(region_.values[value].bank)];
    }
    for (int bank = 0; bank < kBankCount; ++bank) {
      if (growth[bank] <= 0) continue;
      const int most = limits_[bank] - growth[bank];
      const std::optional<RangeMax>& pressure = pressure_[bank];
      if (live_[bank] > most || (pressure && pressure->max() > most && pressure->max(head_, position_[id]) > most))
        return false;
    }
    return true;
  }

  void add_pressure(Bank bank, int from, int to, int amount) {
    if (std::optional<RangeMax>& pressure = pressure_[index_of(bank)]) pressure->add(from, to, amount);
  }

  void place(NodeId id) {
    const Node& node = region_.nodes[id];
    for (const int value : node.writes) {
      const RegionValue& written = region_.values[value];
      if (written.readers.empty() && !written.is_live_out) continue;
      ++live_[index_of(written.bank)];
      add_pressure(written.bank, head_, position_[id], 1);
    }
    for (const int value : node.reads) {
      const RegionValue& read = region_.values[value];
      const int other = last_other_read(value, id);
      if (read.is_live_out || other > position_[id]) continue;
      live_[index_of(read.bank)] -= other < 0 ? 1 : 0;
      add_pressure(read.bank, std::max(other, head_), position_[id], -1);
    }
    is_placed_[id] = true;
    ready_.erase({deadline_[id], position_[id]});
    order_.push_back(id);
    clock_ = std::max(clock_, ready_at_[id]);
    for (const Dependence& next : node.successors) {
      ready_at_[next.node] = std::max(ready_at_[next.node], clock_ + next.latency);
      if (--blockers_[next.node] == 0) ready_.emplace(deadline_[next.node], position_[next.node]);
    }
    clock_ += node.issue_cycles;
  }

  const Region& region_;
  const Order& base_;
  const BankCounts& limits_;
  std::vector<int> position_;  // in the base order
  std::vector<long> due_;      // the cycle at which it issues in the base order, without stalls
  std::vector<long> deadline_;
  std::vector<long> ready_at_;
  std::vector<std::size_t> blockers_;
  std::vector<bool> is_placed_;
  std::vector<SmallVector<int, 4>> readers_;  // by value: their positions, in order
  // For each bank that may reach its limit: the pressure after each position, given what has gone ahead.
  std::array<std::optional<RangeMax>, kBankCount> pressure_;
  BankCounts live_;
  std::set<std::pair<long, int>> ready_;
  // Nodes that did not fit, with the position of the head at which to try them again.
  std::priority_queue<std::pair<int, NodeId>, std::vector<std::pair<int, NodeId>>, std::greater<>> deferred_;
  int head_ = 0;
  long clock_ = 0;
  Order order_;
};

}  // namespace

Order hide_latency(const Region& region, const Order& base, const BankCounts& limits) {
  return LatencyHider(region, base, limits).run();
}

}  // namespace gpusim::isa
