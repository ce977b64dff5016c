// Runs the executor ahead of a wave's timing, in bursts that keep its registers in the host's cache, and records what
// the timing needs. A burst stops before any instruction that synchronises with other waves, so a kernel without data
// races computes the same values.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/exec/wave.hpp"
#include "sim/timing/burst.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/memory/coalescer.hpp"
#include "sim/timing/memory/followers.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/memory/shared_banks.hpp"
#include "sim/timing/race_log.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

class RunAhead {
 public:
  RunAhead(const Arch& arch, const TimedCode& code, const GridSharing& sharing, Counters& counters);

  // Executes at least one instruction, and alone one that runs_alone; returns what the last one led to.
  Step run(Wave& wave, WaveContext context, Burst& burst);

  std::uint64_t executed() const { return executed_; }

  // From now on, global accesses are logged there.
  void log_races_in(RaceLog& log) { race_log_ = &log; }
  // From now on, accesses set their pace.
  void lead(Followers& followers) { followers_ = &followers; }

 private:
  void record_access(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_mixed(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_shared(const TimedOp& timed, const Op& op, const MemoryAccess& access, Outcome& outcome);
  void record_in_cluster(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_copies(const TimedOp& timed, const AsyncEffects& effects, Burst& burst);
  void record_constant(const MemoryAccess& access, Burst& burst);
  void record_lines(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  BankMemo& memo_for(const TimedOp& op);
  SpaceCounters& count(Traffic traffic, Direction direction, std::uint64_t bytes);

  const Arch& arch_;
  const TimedCode& code_;
  const GridSharing& sharing_;
  Counters& counters_;
  Coalescer coalescer_;
  std::vector<BankMemo> bank_memos_;
  std::vector<std::uint32_t> memo_of_;  // by pc: 1 + the index of its memo, or 0
  RaceLog* race_log_ = nullptr;
  Followers* followers_ = nullptr;
  std::uint64_t executed_ = 0;
  LaneMask all_lanes_;
  // Of the wave that is running.
  WaveContext context_;
  ThreadBlock* block_ = nullptr;
};

}  // namespace gpusim::sim
