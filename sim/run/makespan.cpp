#include "sim/run/makespan.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

namespace gpusim::sim {
namespace {

template <class T>
using EarliestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// An SM whose resident blocks all advance at one rate.
class SharedSm {
 public:
  void start(std::size_t block, double length) { ends_.emplace(served_ + length, block); }
  bool is_busy() const { return !ends_.empty(); }
  double next_end() const { return now_ + (ends_.top().first - served_) * static_cast<double>(ends_.size()); }

  Makespan end_one() {
    now_ = next_end();
    served_ = ends_.top().first;
    const std::size_t block = ends_.top().second;
    ends_.pop();
    return {now_, block};
  }

 private:
  double now_ = 0;
  double served_ = 0;  // the work that a block resident from the start would have done
  EarliestFirst<std::pair<double, std::size_t>> ends_;
};

}  // namespace

Makespan latency_bound_makespan(std::span<const float> lengths, std::uint64_t slots) {
  EarliestFirst<double> free_at(std::greater<>(), std::vector<double>(std::min<std::uint64_t>(slots, lengths.size())));
  Makespan makespan;
  for (std::size_t block = 0; block < lengths.size(); ++block) {
    const double end = free_at.top() + lengths[block];
    free_at.pop();
    free_at.push(end);
    if (end >= makespan.time) makespan = {end, block};
  }
  return makespan;
}

Makespan issue_bound_makespan(std::span<const float> lengths, std::uint32_t sms, int blocks_per_sm) {
  std::vector<SharedSm> all(sms);
  std::size_t next = 0;
  for (; next < std::min<std::size_t>(lengths.size(), std::size_t{sms} * blocks_per_sm); ++next)
    all[next % sms].start(next, lengths[next]);
  // SMs that free a slot at the same time take turns.
  EarliestFirst<std::tuple<double, std::size_t, std::uint32_t>> events;
  std::size_t turn = 0;
  for (std::uint32_t sm = 0; sm < sms; ++sm) {
    if (all[sm].is_busy()) events.emplace(all[sm].next_end(), turn++, sm);
  }
  Makespan makespan;
  while (!events.empty()) {
    const std::uint32_t sm = std::get<2>(events.top());
    events.pop();
    makespan = all[sm].end_one();
    if (next < lengths.size()) all[sm].start(next, lengths[next]);
    ++next;
    if (all[sm].is_busy()) events.emplace(all[sm].next_end(), turn++, sm);
  }
  return makespan;
}

}  // namespace gpusim::sim
