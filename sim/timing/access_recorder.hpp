// Works out what the timing needs to know of an access that has just been executed: its lines and its bank passes.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/timing/burst.hpp"
#include "sim/timing/memory/coalescer.hpp"
#include "sim/timing/memory/shared_banks.hpp"
#include "sim/timing/race_log.hpp"
#include "sim/timing/sm_setup.hpp"

namespace gpusim::sim {

class AccessRecorder {
 public:
  AccessRecorder(const SmSetup& setup, MemoryCounters& counters);

  // From now on, global accesses are logged there.
  void log_races_in(RaceLog& log) { race_log_ = &log; }
  // The accesses that follow are this wave's.
  void start(const WaveContext& context, ThreadBlock& block) {
    context_ = context;
    block_ = &block;
  }

  // Both complete the burst's last outcome, and add to its lines.
  void record_access(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_copies(const TimedOp& timed, const AsyncEffects& effects, Burst& burst);

 private:
  void record_mixed(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_shared(const TimedOp& timed, const Op& op, const MemoryAccess& access, Outcome& outcome);
  void record_in_cluster(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_constant(const MemoryAccess& access, Burst& burst);
  void record_lines(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  BankMemo& memo_for(const TimedOp& op);
  SpaceCounters& count(Traffic traffic, Direction direction, std::uint64_t bytes);

  const Arch& arch_;
  const TimedCode& code_;
  const GridSharing& sharing_;
  MemoryCounters& counters_;
  Coalescer coalescer_;
  SharedTiming without_pairs_;
  std::vector<BankMemo> bank_memos_;
  std::vector<std::uint32_t> memo_of_;  // by pc: 1 + the index of its memo, or 0
  RaceLog* race_log_ = nullptr;
  WaveContext context_;
  ThreadBlock* block_ = nullptr;
};

}  // namespace gpusim::sim
