// Executes a wave ahead of its timing, in bursts that keep its registers in the host's cache, and records what the
// timing needs. A burst stops before any instruction whose effect depends on other waves, so no value changes.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/exec/wave.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/memory/coalescer.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/memory/shared_banks.hpp"
#include "sim/timing/race_log.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

// What one control or memory instruction did.
struct Outcome {
  std::uint32_t next_pc = 0;
  std::uint16_t lines = 0;
  // Over the banks of shared memory, or through the constant cache.
  std::uint16_t passes = 0;
  // To move the lanes' data through L1 or the texture unit.
  PackedCycles<std::uint16_t> data_cycles;
  Traffic traffic = Traffic::Global;
};

// The instructions that a wave has executed but not yet issued. Its vectors keep their capacity.
class Burst {
 public:
  bool empty() const { return left_ == 0; }
  std::span<const LineAccess> lines() const { return lines_; }
  void issue_one() { --left_; }
  const Outcome& take_outcome() { return outcomes_[next_outcome_++]; }
  std::span<const LineAccess> take_lines(const Outcome& outcome) {
    return {lines_.data() + std::exchange(next_line_, next_line_ + outcome.lines), outcome.lines};
  }

 private:
  friend class Executor;

  std::uint32_t left_ = 0;
  std::uint32_t next_outcome_ = 0;
  std::uint32_t next_line_ = 0;
  std::vector<Outcome> outcomes_;
  std::vector<LineAccess> lines_;
};

struct WaveHome {
  std::uint64_t block = 0;
  std::uint64_t scratch = 0;  // where its local memory starts
};

class Executor {
 public:
  Executor(const Arch& arch, const TimedCode& code, const GridSharing& sharing, Counters& counters);

  // Executes at least one instruction, and a barrier or an exit alone; returns what the last one led to.
  Step run(Wave& wave, WaveHome home, Burst& burst);

  std::uint64_t executed() const { return executed_; }

  // From now on global accesses go there too.
  void log_races_in(RaceLog& log) { race_log_ = &log; }

 private:
  void record_access(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_mixed(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst);
  void record_shared(const TimedOp& timed, const Op& op, const MemoryAccess& access, Outcome& outcome);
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
  std::vector<std::uint32_t> memo_of_;  // by pc
  RaceLog* race_log_ = nullptr;
  std::uint64_t executed_ = 0;
  LaneMask all_lanes_;
  WaveHome home_;  // of the wave that is running
};

}  // namespace gpusim::sim
