// One resident block: its waves, their registers, its shared memory and its barriers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "isa/ir/address_space.hpp"
#include "isa/ir/dim3.hpp"
#include "sim/exec/async_effects.hpp"
#include "sim/exec/cluster.hpp"
#include "sim/exec/copies_in_flight.hpp"
#include "sim/exec/deferred_accesses.hpp"
#include "sim/exec/register_pool.hpp"
#include "sim/exec/thread_copies.hpp"
#include "sim/exec/warpgroups.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

class Execution;

struct BarrierState {
  std::uint32_t expected = 0;  // threads; 0 stands for all that have not ended
  std::uint32_t arrived = 0;   // threads, in whole warps
  std::uint32_t voters = 0;    // of a barrier_reduce: the lanes that came, and those whose predicate held
  std::uint32_t votes = 0;
  std::uint64_t waiting = 0;  // a bit for each wave
};

// Made once for each place that a block can take, and started again for each block. It must not outlive its execution.
class ThreadBlock {
 public:
  explicit ThreadBlock(Execution& execution);
  ThreadBlock(const ThreadBlock&) = delete;
  ThreadBlock& operator=(const ThreadBlock&) = delete;
  ~ThreadBlock();

  // Without a cluster, the block is one of its own.
  void start(std::uint64_t number, std::uint32_t sm = 0, std::shared_ptr<Cluster> cluster = nullptr);

  std::span<Wave> waves() { return waves_; }
  std::span<const Wave> waves() const { return waves_; }
  bool finished() const { return live_waves_ == 0; }
  isa::Dim3 index() const { return index_; }
  std::uint32_t sm() const { return sm_; }
  Cluster& cluster() const { return *cluster_; }
  std::uint32_t rank() const { return rank_; }
  Execution& execution() const { return execution_; }
  std::span<std::uint8_t> shared() { return {reinterpret_cast<std::uint8_t*>(shared_.data()), shared_bytes_}; }
  std::span<const std::uint8_t> shared() const {
    return {reinterpret_cast<const std::uint8_t*>(shared_.data()), shared_bytes_};
  }
  std::uint32_t shared_start() const { return shared_start_; }  // the address of its first byte
  bool owns(std::uint64_t shared_address) const {
    return std::min(shared_address ^ shared_start_, shared_address ^ ranked_start_) <= isa::kSharedOffsetMask;
  }
  // The rank of the block that a shared address names, and the address at which a block has the same offset.
  std::uint32_t rank_at(std::uint32_t shared_address) const;
  std::uint32_t address_in(std::uint32_t rank, std::uint32_t shared_address) const;
  const BarrierState& barrier(std::uint32_t number) const { return barriers_[number]; }

  // After Step::Barrier or Step::Ended, or once its cluster's barrier has opened: a bit for each wave that was waiting
  // and runs again. If the wave that just arrived completed the barrier and would have waited, it is among them.
  std::uint64_t released() const { return released_; }

  // For the handlers. Each throws Deadlock if it leaves every live wave of the cluster waiting.
  void arrive(Wave& wave, std::uint32_t number, std::uint32_t threads, bool waits);
  void end_lanes(Wave& wave, LaneMask lanes);
  // At one of the barriers that have no number: makes a wave wait, and lets those of `waves` that wait there go on.
  void hold(Wave& wave, std::uint8_t barrier);
  void release(std::uint64_t waves, std::uint8_t barrier);
  // The wave waits until the block's other waves have given up enough registers, and may free some itself.
  void set_registers(Wave& wave, std::uint32_t registers);
  // In a deadlock: throws InputError if a wave waits so, since that is the cause.
  void refuse_starved_role() const;
  void vote(std::uint32_t number, LaneMask voters, LaneMask votes);

  // The cycle that the clock register shows. Without one, it shows the instructions that the wave has executed.
  const std::uint64_t* clock = nullptr;
  // In a timed run: the block's place on its SM, and whether an mbarrier's last phase has yet to complete in time.
  std::uint32_t slot = 0;
  std::function<bool(std::uint32_t)> is_mbarrier_late;
  DeferredAccesses* deferred = nullptr;  // if blocks run on several host threads
  MemoryAccess access;
  AsyncEffects effects;
  CopiesInFlight copies;
  ThreadCopies thread_copies;
  Warpgroups warpgroups;

 private:
  void release_if_complete(BarrierState& barrier);
  bool is_stuck() const { return waiting_waves_ == live_waves_; }
  void check_for_deadlock() const;

  Execution& execution_;
  std::vector<Wave> waves_;
  std::vector<Row> registers_;
  std::vector<Row> shared_;
  std::uint32_t shared_start_ = 0;
  std::uint32_t ranked_start_ = 0;  // the same place, as other blocks name it
  std::uint32_t shared_bytes_ = 0;
  std::array<BarrierState, isa::kBarriers> barriers_;
  RegisterPool pool_;
  isa::Dim3 index_;
  std::shared_ptr<Cluster> cluster_;
  std::uint32_t rank_ = 0;
  std::uint32_t sm_ = 0;
  std::uint32_t live_waves_ = 0;
  std::uint32_t waiting_waves_ = 0;
  std::uint32_t live_threads_ = 0;  // in whole warps
  std::uint64_t released_ = 0;
};

}  // namespace gpusim::sim
