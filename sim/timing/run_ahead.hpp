// Runs the executor ahead of the timing, in bursts that keep a wave's registers in the host's cache, and records what
// the timing needs. A burst stops before any instruction that synchronises with other waves, so a kernel without data
// races computes the same values.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "sim/exec/straight_runs.hpp"
#include "sim/timing/access_recorder.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

// Each host thread has one, and may use it for any SM.
class alignas(kHostLineBytes) RunAhead {
 public:
  explicit RunAhead(const SmSetup& setup);
  RunAhead(const RunAhead&) = delete;
  RunAhead& operator=(const RunAhead&) = delete;

  // For a wave that is about to issue and has nothing executed: executes at least that instruction.
  void run_at_issue(WaveTiming& wave);
  // Executes the waves of a block, until each has a full burst or must wait for the timing.
  void run_block(std::span<WaveTiming> waves, bool is_new);

  // Windows count from 1.
  void start_window(std::uint64_t number) { window_ = number; }
  void log_races_in(RaceLog& log) { recorder_.log_races_in(log); }

  Counters counters() const;
  std::uint64_t executed() const { return executed_; }

  // A block that ends in its first burst passes its registers on to the next, while the host's cache still has them.
  std::unique_ptr<ThreadBlock> spare_block;

 private:
  // Whether other waves of the block have been given cause to run.
  static bool run(RunAhead& self, WaveTiming& timing, std::uint32_t most_instructions);
  void prefetch_registers(const Wave& wave) const;

  const TimedCode& code_;
  decltype(&run) run_;  // for the host's instruction set
  StraightRuns straight_;
  RunCounts executions_;
  RunCounts idle_lanes_;
  std::size_t register_bytes_;  // of a wave
  MemoryCounters memory_counters_;
  AccessRecorder recorder_;
  LaneMask all_lanes_;
  std::uint64_t window_ = 0;
  std::uint64_t executed_ = 0;
};

}  // namespace gpusim::sim
