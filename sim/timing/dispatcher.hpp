// Hands blocks to SMs in order: one for each block slot at the start, and then one for each block that retires.
// The blocks of a cluster go out together, once there is room for all.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/exec/execution.hpp"
#include "sim/timing/cluster_placement.hpp"
#include "sim/timing/gpu_plan.hpp"
#include "sim/timing/sm.hpp"

namespace gpusim::sim {

class Dispatcher {
 public:
  Dispatcher(const Arch& arch, const Execution& execution, const GpuPlan& plan);

  // The SMs that get a block, and the block slots that the busiest needs.
  std::uint32_t busy_sms() const;
  int busy_block_slots() const;

  // Deals the first round out, a block to each SM at a time.
  void fill(std::deque<Sm>& sms);
  // Serves the retirements before `before` in order of time, then of SM, then of block slot.
  void replace_retired(std::deque<Sm>& sms, Instant before);

  // Those that the last replace_retired served.
  const std::vector<Retirement>& just_retired() const { return due_; }

  std::uint64_t started() const { return started_; }
  std::uint64_t retired() const { return retired_; }
  bool is_done() const { return retired_ == block_count_; }
  Instant last_retirement() const { return last_retirement_; }
  // When each of GpuPlan::blocks started, if they were listed.
  const std::vector<Instant>& block_starts() const { return block_starts_; }

 private:
  void dispatch(std::deque<Sm>& sms, std::uint32_t sm, std::uint32_t block_slot, Instant at);
  void dispatch_clusters(std::deque<Sm>& sms, Instant at);

  const GpuPlan& plan_;
  const Launch& launch_;
  std::optional<ClusterPlacement> clusters_;  // of several blocks
  std::uint64_t block_count_;
  Cycles block_latency_;
  Ticks block_time_;
  Cycles cluster_latency_;
  Ticks cluster_time_;
  // The next block of each die. A sample's SMs stand for all the dies, and share one list.
  std::vector<std::uint64_t> next_of_die_;
  Port port_;
  std::uint64_t started_ = 0;
  std::uint64_t retired_ = 0;
  Instant last_retirement_ = kStart;
  std::vector<Instant> block_starts_;
  std::vector<Retirement> due_;
};

}  // namespace gpusim::sim
