// Runs the scheduling policies that a user has supplied for one SM: keeps what they are shown, and checks their
// choices.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/timing/memory/sm_memory.hpp"
#include "sim/timing/resident_blocks.hpp"
#include "sim/timing/scheduling_policy.hpp"
#include "sim/timing/sm_setup.hpp"
#include "sim/timing/wave_scheduler.hpp"

namespace gpusim::sim {

class SuppliedSchedulers {
 public:
  SuppliedSchedulers(const SmSetup& setup, std::uint32_t sm, ResidentBlocks& blocks, SmMemory& memory);
  // L1 points at its log.
  SuppliedSchedulers(const SuppliedSchedulers&) = delete;
  SuppliedSchedulers& operator=(const SuppliedSchedulers&) = delete;

  // The wave has just been added to its SIMD's scheduler.
  void admit(const WaveTiming& wave);
  // Some wave may have left a barrier.
  void note_waking() { are_blocks_counted_ = false; }

  // The position of the wave to issue at `now`, when the scheduler has found that some can. Throws SchedulerError.
  std::optional<int> choose(std::size_t simd, const WaveScheduler& scheduler, const Pipes::ReadyTimes& pipes,
                            Instant now);
  Instant first_held(std::size_t simd, int position) const { return simds_[simd].waves[position].first_held; }
  // The wave that was just chosen has issued `op`, from that position.
  void issued(const WaveTiming& wave, int position, const TimedOp& op, Instant now);

 private:
  struct Simd {
    std::unique_ptr<SchedulingPolicy> policy;
    std::vector<ScheduledWave> waves;  // by position
    std::size_t started = 0;           // the oldest so many; the policy has not heard of the others
  };
  struct BlockCounts {
    std::uint32_t waves = 0;
    std::uint32_t at_barrier = 0;
  };
  struct LineOwner {
    std::uint64_t wave_id;
    std::size_t simd;
  };

  void count_blocks();
  void update(ScheduledWave& shown, const WaveTiming& wave, bool is_ready, Instant now) const;
  void report_l1(const ScheduledWave& wave, std::size_t simd, Instant now);
  void limit_holding(std::size_t simd, Instant now);
  [[noreturn]] void refuse(std::size_t simd, Instant now, const std::string& what) const;

  const TimedCode& code_;
  ResidentBlocks& blocks_;
  std::uint32_t sm_;
  Cycles longest_hold_;
  std::vector<Simd> simds_;
  std::uint64_t admitted_ = 0;
  std::vector<BlockCounts> block_counts_;  // by block slot
  bool are_blocks_counted_ = false;
  Instant held_since_ = kNever;  // the first cycle that a policy left unused after the SM's last issue
  std::vector<L1Lookup> lookups_;
  std::unordered_map<LineId, LineOwner> owners_;  // who brought each line into L1
};

}  // namespace gpusim::sim
