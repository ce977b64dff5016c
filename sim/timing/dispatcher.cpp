#include "sim/timing/dispatcher.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {

Dispatcher::Dispatcher(const Arch& arch, const Execution& execution, const GpuPlan& plan)
    : plan_(plan),
      launch_(execution.launch()),
      block_count_(plan.blocks.empty() ? execution.launch().grid.count() : plan.blocks.size()),
      block_latency_(arch.dispatch.block_latency),
      block_time_(
          Ticks::of(std::max(arch.dispatch.block_interval, arch.dispatch.wave_interval * execution.waves_per_block()) /
                    plan.memory_share)),
      cluster_latency_(arch.clusters.dispatch_latency),
      cluster_time_(Ticks::of(arch.clusters.dispatch_interval)),
      next_of_die_(plan.blocks.empty() ? std::min<std::uint32_t>(arch.dispatch.dies, plan.sms) : 1) {
  std::iota(next_of_die_.begin(), next_of_die_.end(), 0);
  if (launch_.has_clusters()) clusters_.emplace(arch.clusters.gpcs, plan.blocks_per_sm, launch_.cluster_size().count());
}

std::uint32_t Dispatcher::busy_sms() const {
  if (clusters_) return plan_.sms;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(plan_.sms, block_count_));
}

int Dispatcher::busy_block_slots() const {
  if (clusters_) return plan_.blocks_per_sm;
  return static_cast<int>(std::min<std::uint64_t>(plan_.blocks_per_sm, divide_up(block_count_, plan_.sms)));
}

void Dispatcher::fill(std::deque<Sm>& sms) {
  if (clusters_) return dispatch_clusters(sms, kStart);
  for (int block_slot = 0; block_slot < busy_block_slots(); ++block_slot) {
    for (std::uint32_t sm = 0; sm < sms.size(); ++sm) dispatch(sms, sm, block_slot, kStart);
  }
}

void Dispatcher::replace_retired(std::deque<Sm>& sms, Instant before) {
  due_.clear();
  for (Sm& sm : sms) sm.blocks().take_retirements(before, due_);
  std::ranges::sort(due_, {}, [](const Retirement& one) { return std::tuple(one.time, one.sm, one.block_slot); });
  for (const Retirement& retirement : due_) {
    ++retired_;
    last_retirement_ = std::max(last_retirement_, retirement.time);
    if (clusters_) {
      clusters_->free({retirement.sm, retirement.block_slot});
      dispatch_clusters(sms, retirement.time + block_latency_ + cluster_latency_);
    } else {
      dispatch(sms, retirement.sm, retirement.block_slot, retirement.time + block_latency_);
    }
  }
}

void Dispatcher::dispatch_clusters(std::deque<Sm>& sms, Instant at) {
  while (clusters_ && started_ < block_count_) {
    const std::vector<BlockPlace> places = clusters_->take();
    if (places.empty()) return;
    const auto blocks = static_cast<std::uint32_t>(places.size());
    const auto cluster = std::make_shared<Cluster>(blocks);
    const Instant start = port_.reserve(at, std::max(block_time_ * blocks, cluster_time_));
    for (std::uint32_t rank = 0; rank < blocks; ++rank)
      sms[places[rank].sm].assign_block(
          {places[rank].block_slot, block_in_cluster(launch_, started_ / blocks, rank), start, cluster});
    started_ += blocks;
  }
}

void Dispatcher::dispatch(std::deque<Sm>& sms, std::uint32_t sm, std::uint32_t block_slot, Instant at) {
  std::uint64_t& next = next_of_die_[sm % next_of_die_.size()];
  if (next >= block_count_) return;
  const Instant start = port_.reserve(at, block_time_);
  if (!plan_.blocks.empty()) block_starts_.push_back(start);
  sms[sm].assign_block({block_slot, plan_.blocks.empty() ? next : plan_.blocks[next], start});
  next += next_of_die_.size();
  ++started_;
}

}  // namespace gpusim::sim
