// The hot loop: choosing an SM's waves and issuing their instructions. Its work is per instruction, never per cycle.
#pragma once

#include <algorithm>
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
#include "sim/timing/uniform_constants.hpp"
#include "sim/timing/wave_scheduler.hpp"

namespace gpusim::sim {

class IssueStage {
 public:
  IssueStage(const SmSetup& setup, SmWorker& worker, Pipes& pipes, ResidentBlocks& blocks, LoadStoreUnit& load_store,
             AsyncUnits& async);

  // Puts a new wave on the SIMD that has the fewest.
  void admit(WaveTiming& wave);
  // Works out again when the wave is ready, since something that it waited for has happened.
  void wake(WaveTiming& wave);

  // Issues everything before `until` that no answer from L2 and no new block could change.
  void run(Instant until);
  // Nothing issues before this, whatever the SM is told.
  Instant earliest_output() const;

 private:
  Instant earliest_input() const {
    return std::min({load_store_.earliest_input(), async_.earliest_input(), blocks_.earliest_input()});
  }
  void run_simd(WaveScheduler& simd, Instant limit, Instant others);
  void issue(WaveScheduler& simd, WaveTiming& wave, Instant now);
  void issue_complex(WaveTiming& wave, const TimedOp& op, Instant now, Step step);
  void prepare_next(WaveTiming& wave);
  void drain_queue(WaveTiming& wave, Queue which, std::uint32_t keeps) const;
  void release_waves(std::uint32_t block_slot, Instant at);
  void end_wave(WaveTiming& wave);
  [[noreturn]] void refuse_unwaited_read(const WaveTiming& wave) const;

  const isa::Target& target_;
  const IssueTiming& timing_;
  const TimedCode& code_;
  const Priorities& priorities_;
  SmWorker& worker_;
  Pipes& pipes_;
  ResidentBlocks& blocks_;
  LoadStoreUnit& load_store_;
  AsyncUnits& async_;
  CycleAccounting accounting_;

  std::vector<WaveScheduler> simds_;
  std::vector<RegisterBanks> banks_;         // by SIMD
  std::vector<UniformConstants> constants_;  // by SIMD
  InstructionFetch fetch_;
  Cycles simd_lookahead_;         // how far one SIMD may run ahead of the others
  std::uint32_t rotation_waves_;  // a block's waves, if the next block starts one SIMD further on
  std::size_t first_simd_ = 0;    // wins ties; it rotates
  std::size_t next_simd_ = 0;     // takes the next wave if none has fewer
};

}  // namespace gpusim::sim
