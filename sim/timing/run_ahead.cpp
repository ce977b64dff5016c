#include "sim/timing/run_ahead.hpp"

#include <bit>

#include "sim/exec/functional.hpp"

namespace gpusim::sim {

RunAhead::RunAhead(const SmSetup& setup)
    : code_(setup.code),
      run_(version_for<run>(setup.execution.options().simd)),
      straight_(setup.execution.code(), setup.execution.options().simd,
                [&](std::uint32_t pc) { return has_outcome(code_.ops[pc].kind) || code_.ops[pc].synchronises; }),
      executions_(setup.execution.code().size()),
      idle_lanes_(setup.execution.code().size()),
      register_bytes_(sizeof(Row) * (setup.execution.code().rows_per_wave +
                                     setup.execution.code().rows_per_warp * setup.execution.wave_size() / kWarpLanes)),
      recorder_(setup, memory_counters_),
      all_lanes_(first_lanes(setup.arch.target.wave_size)) {}

Counters RunAhead::counters() const {
  Counters counters{.memory = memory_counters_};
  const std::vector<std::uint64_t> executions = executions_.by_pc(), idle_lanes = idle_lanes_.by_pc();
  for (std::size_t pc = 0; pc < executions.size(); ++pc)
    counters.instructions.push_back({executions[pc], idle_lanes[pc]});
  return counters;
}

void RunAhead::prefetch_registers(const Wave& wave) const {
  // A burst of a kernel with more registers is long enough to bear its misses.
  constexpr std::size_t kMostBytes = 64 * sizeof(Row);
  prefetch_host(wave.row({0, Area::PerWave}, 0), std::min(register_bytes_, kMostBytes));
}

// A value from another block may not be there before the window ends. The instruction that needs it issues later than
// that, so until then each is executed as it issues.
void RunAhead::run_at_issue(WaveTiming& wave) {
  Wave& own = *wave.wave;
  if (own.state == WaveState::Asleep) time_out(own);
  const bool awaits_value = wave.awaits_value_in == window_;
  if (awaits_value && own.block->deferred != nullptr) own.block->deferred->refuse_overwrite(own);
  run_(*this, wave, awaits_value ? 1 : Burst::kMostInstructions);
}

void RunAhead::run_block(std::span<WaveTiming> waves, bool is_new) {
  if (!is_new) {
    for (const WaveTiming& wave : waves) prefetch_host(&wave.wave, sizeof wave - offsetof(WaveTiming, wave));
    for (const WaveTiming& wave : waves) prefetch_host(wave.wave, offsetof(Wave, stack));
  }
  for (bool goes_on = true, is_cold = !is_new; goes_on; is_cold = false) {
    goes_on = false;
    for (WaveTiming& wave : waves) {
      const Wave& own = *wave.wave;
      if (own.state != WaveState::Running || code_.ops[own.pc].synchronises || wave.executed.is_full()) continue;
      if (is_cold) prefetch_registers(own);
      goes_on |= run_(*this, wave, Burst::kMostInstructions - wave.executed.instructions);
    }
  }
}

bool RunAhead::run(RunAhead& self, WaveTiming& timing, std::uint32_t most_instructions) {
  Wave& wave = *timing.wave;
  Burst& burst = timing.executed;
  self.recorder_.start(timing.context, *wave.block);
  const TimedOp* const ops = self.code_.ops.data();
  const auto count = [&](std::uint32_t first, std::uint32_t end, std::int64_t times) {
    self.executions_.add(first, end, times);
    if (const LaneMask idle = self.all_lanes_ & ~wave.exec; idle != 0)
      self.idle_lanes_.add(first, end, times * std::popcount(idle));
  };
  std::uint32_t done = 0;
  bool holds_stores = false;  // until the other waves have run; see lets_others_read()
  bool gives_way = false;
  do {
    const std::uint32_t pc = wave.pc;
    // A run leaves no records, so its end may pass the limit; but a wave that awaits a value takes single steps.
    if (const std::uint32_t straight = self.straight_.length(pc); straight > 0 && most_instructions > 1) {
      count(pc, pc + straight, 1);
      done += straight;
      self.straight_.execute(wave);
      continue;
    }
    const TimedOp& op = ops[pc];
    if (holds_stores && op.kind == OpKind::Access && op.direction == Direction::Write) [[unlikely]] {
      gives_way = true;
      break;
    }
    count(pc, pc + 1, 1);
    ++done;
    const Step result = step(wave);
    if (!has_outcome(op.kind)) continue;
    Outcome& outcome = burst.outcomes.emplace_back();
    if (op.kind == OpKind::Access || op.kind == OpKind::UniformLoad) {
      if (result != Step::Memory) continue;
      self.recorder_.record_access(op, wave.ops[pc], wave.block->access, burst);
      holds_stores |= lets_others_read(wave, wave.ops[pc]);
      if (op.sees_other_blocks) timing.awaits_value_in = self.window_;
      if (op.sees_other_blocks || burst.is_full()) break;
      continue;
    }
    outcome.set_next_pc(wave.pc);
    if (op.kind == OpKind::Control) continue;
    outcome.step = result;
    if (op.kind == OpKind::BulkCopy && result == Step::Async)
      self.recorder_.record_copies(op, wave.block->effects, burst);
    // A wait that sleeps counts once, when it ends.
    if (wave.state == WaveState::Asleep) count(pc, pc + 1, -1);
    gives_way = result != Step::Plain && wave.block->released() != 0;
    if (op.synchronises || gives_way || wave.state != WaveState::Running) break;
  } while (done < most_instructions && !ops[wave.pc].synchronises);
  burst.instructions += done;
  self.executed_ += done;
  return gives_way;
}

}  // namespace gpusim::sim
