#include "sim/timing/issue_stage.hpp"

#include <fmt/format.h>

#include <bit>
#include <span>
#include <string>

#include "isa/support/error.hpp"

namespace gpusim::sim {
namespace {

// One SIMD can give another a wave to run only by releasing a barrier, or by ending a block that is then replaced.
Cycles simd_lookahead(const Arch& arch, const TimedCode& code) {
  if (!code.uses_barriers) return arch.dispatch.block_latency;
  return std::clamp(Cycles(arch.target.cost(isa::CostClass::Barrier).latency), Cycles(1), arch.dispatch.block_latency);
}

}  // namespace

IssueStage::IssueStage(const SmSetup& setup, SmWorker& worker, Pipes& pipes, ResidentBlocks& blocks,
                       LoadStoreUnit& load_store, AsyncUnits& async)
    : target_(setup.arch.target),
      timing_(setup.arch.issue),
      code_(setup.code),
      priorities_(setup.priorities),
      worker_(worker),
      pipes_(pipes),
      blocks_(blocks),
      load_store_(load_store),
      async_(async),
      accounting_(blocks.accounting()),
      simds_(target_.simds),
      banks_(target_.simds),
      constants_(target_.simds, UniformConstants(setup.arch.constant_cache)),
      fetch_(setup.arch.instruction_cache, code_.chunks),
      simd_lookahead_(simd_lookahead(setup.arch, code_)),
      rotation_waves_(setup.arch.dispatch.rotates_simds && worker.execution.waves_per_block() % target_.simds == 0
                          ? worker.execution.waves_per_block()
                          : 0) {}

void IssueStage::admit(WaveTiming& wave) {
  std::size_t emptiest = next_simd_;
  for (std::size_t i = 0; i < simds_.size(); ++i) {
    if (simds_[i].count() < simds_[emptiest].count()) emptiest = i;
  }
  const bool rotates = rotation_waves_ == wave.context.wave + 1;
  next_simd_ = (emptiest + (rotates ? 2 : 1)) % simds_.size();
  wave.simd = static_cast<std::uint8_t>(emptiest);
  simds_[emptiest].add(wave);
  wake(wave);
}

Instant IssueStage::earliest_output() const {
  Instant earliest = earliest_input();
  for (const WaveScheduler& simd : simds_) earliest = std::min(earliest, simd.next_event);
  return earliest;
}

// Runs the SIMD that is furthest behind, again and again.
void IssueStage::run(Instant until) {
  const std::size_t count = simds_.size();
  for (const WaveScheduler& simd : simds_) simd.prefetch_ready(std::min(until, earliest_input()));
  for (;;) {
    std::size_t first = first_simd_;
    Instant earliest = simds_[first].next_event;
    Instant others = kNever;
    for (std::size_t step = 1, i = first; step < count; ++step) {
      i = i + 1 == count ? 0 : i + 1;
      const Instant time = simds_[i].next_event;
      others = std::min(others, std::max(time, earliest));
      first = time < earliest ? i : first;
      earliest = std::min(time, earliest);
    }
    const Instant limit = std::min(until, earliest_input());
    if (earliest >= limit) return;
    run_simd(simds_[first], std::min(limit, others + simd_lookahead_), others);
  }
}

// `others` is the next event of the other SIMDs. An instruction that they could notice never issues after it.
void IssueStage::run_simd(WaveScheduler& simd, Instant limit, Instant others) {
  for (;;) {
    const WaveScheduler::Choice choice = simd.choose(priorities_, pipes_.ready_times());
    simd.next_event = choice.time;
    if (choice.time >= limit) return;
    WaveTiming& wave = simd.wave(choice.position);
    const bool is_ordered = wave.op->is_ordered;
    if (is_ordered && choice.time > others) return;
    issue(simd, wave, choice.time);
    if (is_ordered) {
      first_simd_ = wave.simd + 1U == simds_.size() ? 0 : wave.simd + 1;
      limit = std::min(limit, earliest_input());
      // A barrier may have woken waves on the other SIMDs.
      for (const WaveScheduler& other : simds_) others = &other == &simd ? others : std::min(others, other.next_event);
      limit = std::min(limit, others + simd_lookahead_);
    }
  }
}

[[gnu::always_inline]] inline void IssueStage::issue(WaveScheduler& simd, WaveTiming& wave, Instant now) {
  const TimedOp& op = *wave.op;
  Step step = Step::Plain;
  if (wave.burst.empty()) {
    blocks_.set_clock(now);
    step = worker_.run_ahead.run(*wave.wave, wave.context, wave.burst);
    load_store_.prefetch_tags(wave.burst.lines());
  }
  wave.burst.issue_one();

  Instant& pipe_ready = pipes_.ready_time(wave.simd, op.pipe);
  accounting_.charge_issue(wave, op, now, pipe_ready);
  const Cycles conflict = op.cold_reads.even + op.cold_reads.odd == 0
                              ? Cycles(0)
                              : banks_[wave.simd].read(op, wave.wave_slot, now, timing_.operand_window);
  simd.issued(wave.position, now + op.simd_cycles + conflict);
  wave.held = Wait(now + op.hold + conflict,
                   conflict > Cycles(0) && conflict >= op.hold ? Activity::RegisterBank : op.hold_reason);
  ++wave.op;
  if (op.is_simple) {
    pipe_ready = now + op.interval;
    wave.scoreboard[op.results[0]] = wave.scoreboard[op.results[1]] = Wait(now + op.latency, Activity::Dependency);
  } else {
    issue_complex(wave, op, now, step);
    if (op.read_counter != kNoCounter) {
      wave.hold_counter(op.read_counter,
                        Wait(pipes_.started_all(op.pipe, now) + timing_.source_release, op.pipe_reason));
    }
    if (wave.phase > WavePhase::AtBarrier) return;
  }
  prepare_next(wave);
}

// For an instruction that runs alone, `step` is what it led to.
void IssueStage::issue_complex(WaveTiming& wave, const TimedOp& op, Instant now, Step step) {
  if (op.queue != Queue::None) drain_queue(wave, op.queue, op.queue_keeps);
  if (op.shared_keeps != kNoCounter) drain_queue(wave, Queue::Shared, op.shared_keeps);
  if (op.kind == OpKind::Access) return load_store_.issue(wave, op, now);
  if (is_for_async_units(op.kind)) return async_.issue(wave, op, now, step);

  const Instant done = pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval)) + op.latency;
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
      if (const TimedOp* target = &code_.ops[wave.burst.take_outcome().next_pc]; target != wave.op) {
        wave.op = target;
        wave.held = Wait(std::max(done, wave.accounted), Activity::Branch);
      }
      return;
    case OpKind::Barrier:
      wave.set_results(code_, op, Wait(done, Activity::Barrier));
      wave.op = &code_.ops[wave.wave->pc];  // other lanes of the wave may run first
      if (step != Step::Barrier) return;
      if (wave.wave->state == WaveState::AtBarrier) {
        wave.phase = WavePhase::AtBarrier;
        wave.held = Wait(kNever, Activity::Barrier);
      }
      return release_waves(wave.block_slot, done);
    case OpKind::Exit:
      if (step != Step::Ended) wave.op = &code_.ops[wave.wave->pc];
      if (step == Step::Plain) return;
      // The others may have been waiting at a barrier for this wave alone.
      release_waves(wave.block_slot, now + Cycles(target_.cost(isa::CostClass::Barrier).latency));
      if (step != Step::Ended) return;
      async_.end_wave(wave, now);
      wave.op = &op;
      return end_wave(wave);
    case OpKind::Commit: return wave.queue(op.queue).close();
    default: return load_store_.track(wave, op, {.earliest = done});
  }
}

// Tells the wave's scheduler when its next instruction has all that it needs, but for its pipe.
[[gnu::always_inline]] inline void IssueStage::prepare_next(WaveTiming& wave) {
  const TimedOp& op = *wave.op;
  const Wait* const board = wave.scoreboard;
  Wait sources =
      std::max(std::max(board[op.needs[0]], board[op.needs[1]]), std::max(board[op.needs[2]], board[op.needs[3]]));
  if (op.has_other_needs) {
    for (const ScoreboardIndex index : code_.more_needs(op)) sources = std::max(sources, board[index]);
    if (op.queue != Queue::None) sources = std::max(sources, wave.queue(op.queue).wait_for(op.queue_keeps));
    if (op.shared_keeps != kNoCounter) sources = std::max(sources, wave.queue(Queue::Shared).wait_for(op.shared_keeps));
    if (sources.until() < kNever) sources = Wait(sources.until() + op.source_delay, sources.reason());
    if (op.enters_chunk) sources = std::max(sources, Wait(fetch_.enter(op.chunk, wave.accounted), Activity::Fetch));
  }
  if (sources == kUnwaited) [[unlikely]]
    refuse_unwaited_read(wave);
  wave.ready = std::max(sources, wave.held);
  simds_[wave.simd].set_next(wave.position, wave.ready.until(), Pipes::index(wave.simd, op.pipe));
}

void IssueStage::wake(WaveTiming& wave) {
  prepare_next(wave);
  WaveScheduler& simd = simds_[wave.simd];
  simd.next_event = std::min(simd.next_event, std::max(wave.ready.until(), simd.port_free()));
}

// The instruction has waited for the queue's oldest entries, so their results may now be read.
void IssueStage::drain_queue(WaveTiming& wave, Queue which, std::uint32_t keeps) const {
  AccessQueue& queue = wave.queue(which);
  while (queue.size() > keeps) {
    const std::uint32_t pc = queue.pop().pc;
    if (which < Queue::Copies) wave.set_results(code_, code_.ops[pc], Wait());
  }
}

void IssueStage::release_waves(std::uint32_t block_slot, Instant at) {
  const std::span<WaveTiming> waves = blocks_.waves_of(block_slot);
  for (std::uint64_t released = blocks_.released_waves(block_slot); released != 0; released &= released - 1) {
    WaveTiming& wave = waves[std::countr_zero(released)];
    wave.phase = WavePhase::Running;
    wave.held = Wait(std::max(at, wave.accounted), Activity::Barrier);
    wake(wave);
  }
}

void IssueStage::end_wave(WaveTiming& wave) {
  simds_[wave.simd].remove(wave);
  wave.phase = WavePhase::Draining;
  blocks_.retire_if_drained(wave);
}

void IssueStage::refuse_unwaited_read(const WaveTiming& wave) const {
  const isa::Instruction& instruction = worker_.execution.code().instruction(code_.pc_of(*wave.op));
  const std::string message =
      instruction.imported
          ? fmt::format("'{}' reads a register before any wait for its load", instruction.imported->text)
          : fmt::format(
                "{} reads a register whose load is still pending; on {} a wait_memory or wait_shared must come first",
                isa::mnemonic(instruction), target_.name);
  throw KernelFault(error_at(worker_.execution.program(), instruction.location, message).what());
}

}  // namespace gpusim::sim
