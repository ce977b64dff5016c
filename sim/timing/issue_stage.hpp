// The hot loop: choosing an SM's waves and issuing their instructions. Its work is per instruction, never per cycle.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/timing/async_units.hpp"
#include "sim/timing/cycle_accounting.hpp"
#include "sim/timing/instruction_fetch.hpp"
#include "sim/timing/load_store_unit.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/register_banks.hpp"
#include "sim/timing/resident_blocks.hpp"
#include "sim/timing/sm_setup.hpp"
#include "sim/timing/supplied_schedulers.hpp"
#include "sim/timing/uniform_constants.hpp"
#include "sim/timing/wave_scheduler.hpp"

namespace gpusim::sim {

class IssueStage {
 public:
  IssueStage(const SmSetup& setup, Pipes& pipes, ResidentBlocks& blocks, LoadStoreUnit& load_store, AsyncUnits& async,
             SuppliedSchedulers* supplied);

  // Puts a new wave on the SIMD that has the fewest.
  void admit(WaveTiming& wave);
  // Works out again when the wave is ready, since something that it waited for has happened.
  void wake(WaveTiming& wave);

  // Issues everything before `until` that no answer from L2 and no new block could change.
  void run(Instant until, RunAhead& run_ahead);
  // Nothing issues before this, whatever the SM is told.
  Instant earliest_output() const;
  // Moves the reads that the reuse caches have served to their own count.
  void count_reuse_hits(RegisterCounters& counters) const;

 private:
  Instant earliest_input() const {
    return std::min(std::min(load_store_.earliest_input(), async_.earliest_input()), blocks_.earliest_input());
  }
  struct Simd {
    WaveScheduler scheduler;
    EvenOddBanks banks;
  };

  // The General loop serves observers, supplied schedulers and any register file. The other takes shortcuts to the same
  // cycles.
  template <bool General>
  static void run_simds(IssueStage& self, Instant until);
  template <bool General>
  Instant run_simd(std::size_t index, Instant until);
  template <bool General>
  Instant begin_issue(Simd& simd, WaveTiming& wave, const TimedOp& op, Instant now);
  template <bool General>
  void issue_simple(Simd& simd, Pipes::ReadyTimes& pipes, WaveTiming& wave, Instant now, Instant limit);
  void prefetch_waves(Instant until) const;
  Wait wait_for_sources(WaveTiming& wave, const TimedOp& op);
  Wait wait_for_others(WaveTiming& wave, const TimedOp& op, Wait sources);
  void issue_rest(WaveTiming& wave, const TimedOp& op, Instant now, Cycles operand_delay);
  void issue_complex(WaveTiming& wave, const TimedOp& op, Instant now, Cycles operand_delay);
  void issue_barrier(WaveTiming& wave, const TimedOp& op, Instant now, Instant done);
  void prepare_next(WaveTiming& wave);
  void drain_queue(WaveTiming& wave, Queue which, std::uint32_t keeps) const;
  void end_wave(WaveTiming& wave);
  [[noreturn]] void refuse_unwaited_read(const WaveTiming& wave) const;

  const isa::Target& target_;
  const TimedCode& code_;
  const Priorities& priorities_;
  const Execution& execution_;
  RunAhead* run_ahead_ = nullptr;  // of the thread that runs it
  Pipes& pipes_;
  ResidentBlocks& blocks_;
  LoadStoreUnit& load_store_;
  AsyncUnits& async_;
  SuppliedSchedulers* supplied_;  // or null
  CycleAccounting accounting_;

  std::array<Instant, kMostSimds> next_events_{};  // by SIMD: none of its waves issues before this
  Instant others_ = kNever;                        // the least of them, but for the SIMD that runs
  std::size_t running_ = 0;
  std::size_t simd_count_;
  void (*run_simds_)(IssueStage&, Instant);  // for the host's instruction set
  Cycles operand_window_;
  Cycles source_release_;
  std::vector<Simd> simds_;
  std::vector<RegisterBanks> banks_;         // by SIMD, for the General loop
  std::vector<UniformConstants> constants_;  // by SIMD
  InstructionFetch fetch_;
  Cycles simd_lookahead_;         // how far one SIMD may run ahead of the others
  std::uint32_t rotation_waves_;  // a block's waves, if the next block starts one SIMD further on
  std::size_t first_simd_ = 0;    // wins ties; it rotates
  std::size_t next_simd_ = 0;     // takes the next wave if none has fewer
  EvenOddHits reuse_hits_;
};

}  // namespace gpusim::sim
