#include "sim/timing/issue_stage.hpp"

#include <fmt/format.h>

#include <bit>
#include <span>
#include <string>

#include "isa/support/error.hpp"
#include "sim/exec/host_simd.hpp"

namespace gpusim::sim {
namespace {

// One SIMD can give another a wave to run only by releasing a barrier, or by ending a block that is then replaced.
Cycles simd_lookahead(const Arch& arch, const TimedCode& code) {
  if (!code.uses_barriers) return arch.dispatch.block_latency;
  return std::clamp(Cycles(arch.target.cost(isa::CostClass::Barrier).latency), Cycles(1), arch.dispatch.block_latency);
}

bool needs_general_loop(const SmSetup& setup) {
  return setup.observer != nullptr || setup.scheduler || !setup.code.fits_even_odd_banks;
}

// What waiting for the register file's ports has added to the time at which the issue port is free again. The shortcut
// has such waits only in code with control fields, where holding the wave delays the results enough.
template <bool General>
Cycles port_delay(const TimedOp& op, Instant now, Instant port_free) {
  return General ? port_free - (now + op.simd_cycles) : Cycles(0);
}

}  // namespace

IssueStage::IssueStage(const SmSetup& setup, Pipes& pipes, ResidentBlocks& blocks, LoadStoreUnit& load_store,
                       AsyncUnits& async, SuppliedSchedulers* supplied)
    : target_(setup.arch.target),
      code_(setup.code),
      priorities_(setup.priorities),
      execution_(setup.execution),
      pipes_(pipes),
      blocks_(blocks),
      load_store_(load_store),
      async_(async),
      supplied_(supplied),
      accounting_(blocks.accounting()),
      simd_count_(target_.simds),
      run_simds_(needs_general_loop(setup) ? run_simds<true> : version_for<run_simds<false>>(best_host_simd())),
      operand_window_(setup.arch.issue.operand_window),
      source_release_(setup.arch.issue.source_release + setup.arch.register_file.read_latency),
      simds_(target_.simds),
      banks_(needs_general_loop(setup) ? target_.simds : 0, RegisterBanks(setup.arch.register_file)),
      constants_(target_.simds, UniformConstants(setup.arch.constant_cache)),
      fetch_(setup.arch.instruction_cache, code_.chunks),
      simd_lookahead_(simd_lookahead(setup.arch, code_)),
      rotation_waves_(setup.arch.dispatch.rotates_simds && execution_.waves_per_block() % target_.simds == 0
                          ? execution_.waves_per_block()
                          : 0) {
  next_events_.fill(kNever);
}

void IssueStage::admit(WaveTiming& wave) {
  std::size_t emptiest = next_simd_;
  for (std::size_t i = 0; i < simds_.size(); ++i) {
    if (simds_[i].scheduler.count() < simds_[emptiest].scheduler.count()) emptiest = i;
  }
  const bool rotates = rotation_waves_ == wave.context.wave + 1;
  next_simd_ = (emptiest + (rotates ? 2 : 1)) % simds_.size();
  wave.simd = static_cast<std::uint8_t>(emptiest);
  simds_[emptiest].scheduler.add(wave);
  if (supplied_ != nullptr) supplied_->admit(wave);
  wake(wave);
}

Instant IssueStage::earliest_output() const { return std::min(earliest_input(), std::ranges::min(next_events_)); }

void IssueStage::count_reuse_hits(RegisterCounters& counters) const {
  reuse_hits_.count_hits(counters);
  for (const RegisterBanks& banks : banks_) banks.count_hits(counters);
}

void IssueStage::run(Instant until, RunAhead& run_ahead) {
  run_ahead_ = &run_ahead;
  until = std::min(until, earliest_input());
  if (std::ranges::min(next_events_) >= until) return;
  prefetch_waves(until);
  run_simds_(*this, until);
}

// In two rounds, since the second needs what the first brings.
void IssueStage::prefetch_waves(Instant until) const {
  std::array<WaveSet, kMostSimds> due{};
  for (std::size_t i = 0; i < simd_count_; ++i) {
    const WaveScheduler& scheduler = simds_[i].scheduler;
    due[i] = scheduler.due_before(until);
    for_each_lane(due[i], [&](int position) { prefetch(scheduler.wave(position)); });
  }
  for (std::size_t i = 0; i < simd_count_; ++i)
    for_each_lane(due[i], [&](int position) { prefetch_records(simds_[i].scheduler.wave(position)); });
}

// Runs the SIMD that is furthest behind, again and again.
template <bool General>
void IssueStage::run_simds(IssueStage& self, Instant until) {
  for (;;) {
    // A time above the SIMD's place in the rotation, so that one comparison orders by both.
    std::uint64_t least = UINT64_MAX, second = UINT64_MAX;
    const auto consider_four = [&](std::size_t first) {
#pragma GCC unroll 4
      for (std::size_t i = first; i < first + 4; ++i) {
        const std::uint64_t key = cycle_number(self.next_events_[i]) * kMostSimds + (i - self.first_simd_) % kMostSimds;
        second = std::min(second, std::max(key, least));
        least = std::min(least, key);
      }
    };
    static_assert(kMostSimds == 8);
    consider_four(0);
    if (self.simd_count_ > 4) consider_four(4);
    if (Instant{least / kMostSimds} >= until) return;
    self.others_ = Instant{second / kMostSimds};
    until = self.run_simd<General>((least + self.first_simd_) % kMostSimds, until);
  }
}

// An instruction that the other SIMDs could notice never issues after their next event. Gives `until`, or the earliest
// input if that has come nearer.
template <bool General>
Instant IssueStage::run_simd(std::size_t index, Instant until) {
  running_ = index;
  const bool is_supplied = General && supplied_ != nullptr;
  Simd& simd = simds_[index];
  Pipes::ReadyTimes& pipes = pipes_.ready_times(static_cast<int>(index));
  for (Instant limit = std::min(until, others_ + simd_lookahead_);;) {
    auto [now, position] = simd.scheduler.choose(priorities_, pipes);
    next_events_[index] = now;
    if (now >= limit) return until;
    if (is_supplied) {
      const std::optional<int> chosen = supplied_->choose(index, simd.scheduler, pipes, now);
      if (!chosen) {
        simd.scheduler.stay_idle();
        continue;
      }
      position = *chosen;
    }
    WaveTiming& wave = simd.scheduler.wave(position);
    const TimedOp& op = *wave.op;
    if (op.is_ordered && now > others_) return until;
    if (wave.burst.empty()) [[unlikely]]
      blocks_.start_next_burst(wave, now, *run_ahead_);
    Instant pipe_ready = pipes[static_cast<std::size_t>(op.pipe)];
    // A wave that was held back waited for its scheduler, even if others have taken its pipe since.
    if (is_supplied) pipe_ready = std::min(pipe_ready, supplied_->first_held(index, position));
    accounting_.charge_issue<General>(wave, op, now, pipe_ready);
    if (op.is_simple) {
      issue_simple<General>(simd, pipes, wave, now, limit);
      if (is_supplied) supplied_->issued(wave, position, op, now);
      continue;
    }
    const Instant port_free = begin_issue<General>(simd, wave, op, now);
    simd.scheduler.issued(position, port_free);
    issue_rest(wave, op, now, port_delay<General>(op, now, port_free));
    if (is_supplied) supplied_->issued(wave, position, op, now);
    if (!op.is_ordered) continue;
    first_simd_ = index + 1 == simd_count_ ? 0 : index + 1;
    until = std::min(until, earliest_input());
    // A barrier may have woken waves on the other SIMDs.
    limit = std::min(std::min(limit, until), others_ + simd_lookahead_);
  }
}

// What every instruction does. Gives when the issue port is free again.
template <bool General>
Instant IssueStage::begin_issue(Simd& simd, WaveTiming& wave, const TimedOp& op, Instant now) {
  wave.burst.issue_one();
  wave.op = &op + 1;
  Cycles conflict;
  if constexpr (General) {
    conflict = banks_[wave.simd].access(op, code_.registers[code_.pc_of(op)], wave.wave_slot, now, operand_window_);
  } else if (op.reads_banks) {
    conflict = simd.banks.read(op, wave.wave_slot, now, operand_window_, reuse_hits_);
  }
  if (conflict == Cycles(0)) [[likely]] {
    wave.held = Wait(now + op.hold, op.hold_reason);
    return now + op.simd_cycles;
  }
  wave.held = Wait(now + op.hold + conflict, conflict >= op.hold ? Activity::RegisterBank : op.hold_reason);
  return now + op.simd_cycles + conflict;
}

// Issues a simple instruction, and those after it for as long as the scheduler would choose the same wave each cycle.
template <bool General>
void IssueStage::issue_simple(Simd& simd, Pipes::ReadyTimes& pipes, WaveTiming& wave, Instant now, Instant limit) {
  const Instant first = now;
  Instant port_free;
  Wait ready;
  for (const TimedOp* op = wave.op;; now = port_free) {
    port_free = begin_issue<General>(simd, wave, *op, now);
    pipes[static_cast<std::size_t>(op->pipe)] = now + op->interval;
    if (op->results[0] != kDiscarded) {
      const Instant done = now + op->latency + port_delay<General>(*op, now, port_free);
      wave.scoreboard[op->results[0]] = wave.scoreboard[op->results[1]] = Wait(done, Activity::Dependency);
    }
    const bool may_go_on = op->leads_on && !General && priorities_.is_greedy();
    ++op;
    ready = wave.held;
    if (op->has_needs) ready = later(wait_for_sources(wave, *op), ready);
    if (!may_go_on) break;
    const Instant next = now + Cycles(1);
    const Instant earliest = std::max(std::max(ready.until(), port_free), pipes[static_cast<std::size_t>(op->pipe)]);
    if (earliest != next || next >= limit || wave.burst.empty()) break;
    wave.accounted = next + Cycles(1);
  }
  if (now != first) accounting_.charge_issuing(now - first);
  wave.ready = ready;
  if (ready.until() < kNever) [[likely]] {
    simd.scheduler.issued(wave.position, port_free, ready.until(), wave.op->pipe);
  } else {
    simd.scheduler.issued(wave.position, port_free);
  }
}

[[gnu::noinline, gnu::flatten]] void IssueStage::issue_rest(WaveTiming& wave, const TimedOp& op, Instant now,
                                                            Cycles operand_delay) {
  issue_complex(wave, op, now, operand_delay);
  if (op.read_counter != kNoCounter) {
    wave.hold_counter(op.read_counter, Wait(pipes_.started_all(op.pipe, now) + source_release_, op.pipe_reason));
  }
  if (wave.phase <= WavePhase::AtBarrier) prepare_next(wave);
}

void IssueStage::issue_complex(WaveTiming& wave, const TimedOp& op, Instant now, Cycles operand_delay) {
  if (op.queue != Queue::None) drain_queue(wave, op.queue, op.queue_keeps);
  if (op.shared_keeps != kNoCounter) drain_queue(wave, Queue::Shared, op.shared_keeps);
  if (op.kind == OpKind::Access) return load_store_.issue(wave, op, now);
  if (is_for_async_units(op.kind))
    return async_.issue(wave, op, now, has_outcome(op.kind) ? wave.burst.take_outcome().step : Step::Plain);

  const Instant done = pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval)) + op.latency + operand_delay;
  const auto wait_for_constant = [&](Instant arrives) {
    wave.held = std::max(wave.held, Wait(arrives, Activity::Constant));
  };
  if (op.may_miss_constant)
    wait_for_constant(constants_[wave.simd].read_fixed(code_.constant_lines[code_.pc_of(op)], now));
  switch (op.kind) {
    case OpKind::UniformLoad:
      for (const LineAccess& access : wave.burst.take_lines(wave.burst.take_outcome()))
        wait_for_constant(constants_[wave.simd].read_indexed(access.line, now));
      return load_store_.track(wave, op, {.earliest = done});
    case OpKind::Control:
      if (const TimedOp* target = &code_.ops[wave.burst.take_outcome().next_pc()]; target != wave.op) {
        wave.op = target;
        wave.held = Wait(std::max(done, wave.accounted), Activity::Branch);
      }
      return;
    case OpKind::Barrier:
      wave.set_results(code_, op, Wait(done, Activity::Barrier));
      return issue_barrier(wave, op, now, done);
    case OpKind::Exit: return issue_barrier(wave, op, now, now + Cycles(target_.cost(isa::CostClass::Barrier).latency));
    case OpKind::Commit: return wave.queue(op.queue).close();
    default: return load_store_.track(wave, op, {.earliest = done});
  }
}

// Or an exit, since the others may have been waiting at a barrier for this wave alone. They go on when it is `done`.
[[gnu::noinline]] void IssueStage::issue_barrier(WaveTiming& wave, const TimedOp& op, Instant now, Instant done) {
  const Outcome& outcome = wave.burst.take_outcome();
  // Other lanes of the wave may run first.
  wave.op = outcome.step == Step::Ended ? &op : &code_.ops[outcome.next_pc()];
  if (outcome.step == Step::Plain) return;
  const std::span<WaveTiming> waves = blocks_.waves_of(wave.block_slot);
  for_each_lane(blocks_.pass_barrier(wave, outcome.step), [&](int index) {
    WaveTiming& released = waves[index];
    released.phase = WavePhase::Running;
    released.held = Wait(std::max(done, released.accounted), Activity::Barrier);
    if (&released != &wave) wake(released);
  });
  if (outcome.step != Step::Ended) return;
  if (!code_.passes_barriers_ahead) async_.end_wave(wave, now);
  end_wave(wave);
}

Wait IssueStage::wait_for_sources(WaveTiming& wave, const TimedOp& op) {
  const Wait* const board = wave.scoreboard;
  Wait sources = later(later(board[op.needs[0]], board[op.needs[1]]), later(board[op.needs[2]], board[op.needs[3]]));
  if (op.has_other_needs) sources = wait_for_others(wave, op, sources);
  if (sources == kUnwaited) [[unlikely]]
    refuse_unwaited_read(wave);
  return sources;
}

[[gnu::noinline]] Wait IssueStage::wait_for_others(WaveTiming& wave, const TimedOp& op, Wait sources) {
  for (const ScoreboardIndex index : code_.more_needs(op)) sources = later(sources, wave.scoreboard[index]);
  if (op.queue != Queue::None) sources = later(sources, wave.queue(op.queue).wait_for(op.queue_keeps));
  if (op.shared_keeps != kNoCounter) sources = later(sources, wave.queue(Queue::Shared).wait_for(op.shared_keeps));
  if (sources.until() < kNever) sources = Wait(sources.until() + op.source_delay, sources.reason());
  return op.enters_chunk ? later(sources, Wait(fetch_.enter(op.chunk, wave.accounted), Activity::Fetch)) : sources;
}

// Tells the wave's scheduler when its next instruction has all that it needs, but for its pipe.
void IssueStage::prepare_next(WaveTiming& wave) {
  const TimedOp& op = *wave.op;
  wave.ready = op.has_needs ? later(wait_for_sources(wave, op), wave.held) : wave.held;
  simds_[wave.simd].scheduler.set_next(wave.position, wave.ready.until(), op.pipe);
}

void IssueStage::wake(WaveTiming& wave) {
  if (supplied_ != nullptr) supplied_->note_waking();
  prepare_next(wave);
  const Instant ready = std::max(wave.ready.until(), simds_[wave.simd].scheduler.port_free());
  next_events_[wave.simd] = std::min(next_events_[wave.simd], ready);
  if (wave.simd != running_) others_ = std::min(others_, ready);
}

// The instruction has waited for the queue's oldest entries, so their results may now be read.
void IssueStage::drain_queue(WaveTiming& wave, Queue which, std::uint32_t keeps) const {
  AccessQueue& queue = wave.queue(which);
  while (queue.size() > keeps) {
    const std::uint32_t pc = queue.pop().pc;
    if (which < Queue::Copies) wave.set_results(code_, code_.ops[pc], Wait());
  }
}

void IssueStage::end_wave(WaveTiming& wave) {
  simds_[wave.simd].scheduler.remove(wave);
  wave.phase = WavePhase::Draining;
  blocks_.retire_if_drained(wave);
}

[[gnu::noinline]] void IssueStage::refuse_unwaited_read(const WaveTiming& wave) const {
  const isa::Instruction& instruction = execution_.code().instruction(code_.pc_of(*wave.op));
  const std::string message =
      instruction.imported
          ? fmt::format("'{}' reads a register before any wait for its load", instruction.imported->text)
          : fmt::format(
                "{} reads a register whose load is still pending; on {} a wait_memory or wait_shared must come first",
                isa::mnemonic(instruction), target_.name);
  throw KernelFault(error_at(execution_.program(), instruction.location, message).what());
}

}  // namespace gpusim::sim
