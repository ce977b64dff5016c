// The blocks on one SM, from their start to their retirement, and the state of their waves.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/exec/thread_block.hpp"
#include "sim/timing/cycle_accounting.hpp"
#include "sim/timing/run_ahead.hpp"
#include "sim/timing/sm_setup.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

// From the dispatcher to an SM. The block starts at `at`, or once the SM has started those before it.
struct BlockAssignment {
  std::uint32_t block_slot;
  std::uint64_t block;
  Instant at;
  std::shared_ptr<Cluster> cluster;  // if the launch has any
};

// From an SM to the dispatcher: a block slot is free again.
struct Retirement {
  Instant time;
  std::uint32_t sm;
  std::uint32_t block_slot;
  std::uint64_t block;
};

class ResidentBlocks {
 public:
  ResidentBlocks(const SmSetup& setup, Counters& counters, std::uint32_t sm);
  // Its blocks point at its clock.
  ResidentBlocks(const ResidentBlocks&) = delete;
  ResidentBlocks& operator=(const ResidentBlocks&) = delete;

  // Returns the block's waves, which are on no SIMD yet.
  std::span<WaveTiming> start(const BlockAssignment& assignment, RunAhead& run_ahead);
  // For a wave that is about to issue, and whose burst is over.
  void start_next_burst(WaveTiming& wave, Instant now, RunAhead& run_ahead);
  // Executes ahead in the blocks whose waves have started a burst since it was last called.
  void refill(RunAhead& run_ahead);
  DeferredAccesses& deferred() { return deferred_; }
  std::span<WaveTiming> waves_of(std::uint32_t block_slot) {
    return {&waves_[std::size_t{block_slot} * waves_per_block_], waves_per_block_};
  }
  // The wave has issued a barrier or an exit, which led to `step`. Gives a bit for each wave that goes on.
  std::uint64_t pass_barrier(WaveTiming& wave, Step step);

  // A wave that has ended retires once its accesses have their answers, and its block with its last wave.
  void retire_if_drained(WaveTiming& wave);
  // Moves those from before some time to `due`.
  void take_retirements(Instant before, std::vector<Retirement>& due);
  // No successor of a retired block starts before this.
  Instant earliest_input() const { return earliest_input_; }

  // Whether, at some time, the last phase of an mbarrier in a block slot has yet to land.
  using MbarrierClock = std::function<bool(std::uint32_t, std::uint32_t, Instant)>;
  void set_mbarrier_clock(MbarrierClock clock) { is_mbarrier_late_ = std::move(clock); }

  const CycleAccounting& accounting() const { return accounting_; }
  // For a fault to name: a running wave if there is one, else one that waits. Null if every wave has ended.
  const Wave* unfinished_wave() const;
  // From the first block's start to the last one's retirement.
  Cycles active_cycles() const { return last_retirement_ - std::min(first_start_, last_retirement_); }

 private:
  struct BlockSlot {
    std::unique_ptr<ThreadBlock> block;
    std::uint32_t live_waves = 0;  // that have not retired
    // Where barriers are passed ahead: the waves that have not ended and are at none, and a bit for each that is at
    // one.
    std::uint32_t running_waves = 0;
    std::uint64_t waiting_waves = 0;
    bool needs_refill = false;
    Instant started = kStart;
    Instant ended = kStart;
  };

  ThreadBlock& start_execution(const BlockAssignment& assignment, RunAhead& run_ahead);

  const DispatchTiming& dispatch_;
  const TimedCode& code_;
  Execution& execution_;
  CycleAccounting accounting_;
  std::uint32_t sm_;
  std::uint32_t waves_per_block_;
  bool runs_blocks_ahead_;
  Instant earliest_input_ = kNever;
  std::uint64_t clock_ = 0;  // what the clock register shows to the instructions that execute next
  MbarrierClock is_mbarrier_late_;

  std::vector<BlockSlot> slots_;
  std::vector<WaveTiming> waves_;  // by wave slot; those of a block lie together
  std::vector<Wait> scoreboards_;
  std::vector<AccessQueue> queues_;
  std::vector<DependenceCounter> counters_;
  std::vector<std::uint32_t> to_refill_;  // block slots
  DeferredAccesses deferred_;

  Port block_starts_;
  Port wave_starts_;
  std::vector<Retirement> retirements_;
  Instant first_start_ = kNever;
  Instant last_retirement_ = kStart;
};

}  // namespace gpusim::sim
