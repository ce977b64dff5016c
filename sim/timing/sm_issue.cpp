// The hot loop: choosing waves and issuing their instructions. Its work is per instruction, never per cycle.
#include <fmt/format.h>

#include "isa/support/error.hpp"
#include "sim/timing/sm.hpp"

namespace gpusim::sim {
namespace {

// Far from every buffer.
constexpr std::uint64_t kScratchBase = std::uint64_t{1} << 48;

}  // namespace

void Sm::advance(Instant until) {
  collect_answers();
  for (const Assignment& assignment : assigned_) start_block(assignment);
  assigned_.clear();
  const std::size_t count = simds_.size();
  for (const Simd& simd : simds_) simd.prefetch_ready(std::min(until, horizon()));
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
    const Instant limit = std::min(until, horizon());
    if (earliest >= limit) return;
    run_simd(simds_[first], std::min(limit, others + simd_skew_), others);
  }
}

// Stops after an instruction that others can notice, or before one while another SIMD is behind in time.
void Sm::run_simd(Simd& simd, Instant limit, Instant others) {
  for (;;) {
    const Simd::Choice choice = simd.choose(setup_.priorities, pipe_ready_.data());
    simd.next_event = choice.time;
    if (choice.time >= limit) return;
    WaveTiming& wave = simd.wave(choice.position);
    const bool is_ordered = wave.op->is_ordered;
    if (is_ordered && choice.time > others) return;
    issue(simd, wave, choice.time);
    if (is_ordered) {
      first_simd_ = wave.simd + 1U == simds_.size() ? 0 : wave.simd + 1;
      limit = std::min(limit, horizon());
      // A barrier may have woken waves of the others.
      for (const Simd& other : simds_) others = &other == &simd ? others : std::min(others, other.next_event);
      limit = std::min(limit, others + simd_skew_);
    }
  }
}

[[gnu::always_inline]] inline void Sm::issue(Simd& simd, WaveTiming& wave, Instant now) {
  const TimedOp& op = *wave.op;
  Step step = Step::Plain;
  if (wave.burst.empty()) {
    clock_ = cycle_number(now);
    const std::uint64_t slot = std::uint64_t{index_} * waves_.size() + slot_of(wave);
    step = worker_.executor.run(*wave.wave, {places_[wave.block].number, kScratchBase + slot * scratch_stride_},
                                wave.burst);
    memory_.prefetch(wave.burst.lines());
  }
  wave.burst.issue_one();

  Instant& pipe_ready = pipe_ready_[pipe_index(wave.simd, op.pipe)];
  account_waits(wave, op, now, pipe_ready);
  simd.issued(wave.position, now + op.simd_cycles);
  wave.held = Wait(now + op.hold, op.hold_reason);
  ++wave.op;
  if (op.is_simple) {
    pipe_ready = now + op.interval;
    wave.scoreboard[op.results[0]] = wave.scoreboard[op.results[1]] = Wait(now + op.latency, Activity::Dependency);
  } else {
    issue_other(wave, op, now, step);
    if (wave.phase > WavePhase::AtBarrier) return;
  }
  prepare_next(wave);
}

void Sm::issue_other(WaveTiming& wave, const TimedOp& op, Instant now, Step step) {
  if (op.queue != Queue::None) drain_queue(wave, op);
  if (op.kind == OpKind::Access) return issue_access(wave, op, now);

  const Instant done = occupy(wave, op.pipe, now, Ticks::whole(op.interval)) + op.latency;
  switch (op.kind) {
    case OpKind::Control:
      if (const TimedOp* target = &setup_.code.ops[wave.burst.take_outcome().next_pc]; target != wave.op) {
        wave.op = target;
        wave.held = Wait(std::max(done, wave.accounted), Activity::Branch);
      }
      return;
    case OpKind::Barrier:
      set_results(wave, op, Wait(done, Activity::Barrier));
      if (step != Step::Barrier) return;
      if (wave.wave->state == WaveState::AtBarrier) {
        wave.phase = WavePhase::AtBarrier;
        wave.held = Wait(kNever, Activity::Barrier);
      }
      return release_waves(wave.block, done);
    case OpKind::Exit:
      if (step == Step::Plain) return;
      release_waves(wave.block, now + Cycles(setup_.arch.target.cost(isa::CostClass::Barrier).latency));
      if (step != Step::Ended) return;
      wave.op = &op;
      return end_wave(wave);
    case OpKind::Commit: return wave.queue(Queue::Copies).close();
    default: return track(wave, op, {.earliest = done});
  }
}

[[gnu::always_inline]] inline void Sm::account_waits(WaveTiming& wave, const TimedOp& op, Instant now,
                                                     Instant pipe_ready) {
  const Instant ready = wave.ready.until();
  const Instant admitted = std::max(ready, pipe_ready);
  if (setup_.observer != nullptr) [[unlikely]] {
    account(wave, wave.ready.reason(), ready);
    account(wave, op.pipe_reason, admitted);
    account(wave, Activity::NotSelected, now);
    return account(wave, Activity::Issue, now + op.wave_cycles);
  }
  Counters& counters = worker_.counters;
  counters.cycles_in(wave.ready.reason()) += ready - wave.accounted;
  counters.cycles_in(op.pipe_reason) += admitted - ready;
  counters.cycles_in(Activity::NotSelected) += now - admitted;
  counters.cycles_in(Activity::Issue) += op.wave_cycles;
  wave.accounted = now + op.wave_cycles;
}

void Sm::account(WaveTiming& wave, Activity activity, Instant until) {
  worker_.counters.cycles_in(activity) += until - wave.accounted;
  if (setup_.observer != nullptr && until > wave.accounted) {
    setup_.observer->on_wave({place_of(wave), activity, pc_of(*wave.op), wave.accounted, until});
  }
  wave.accounted = until;
}

[[gnu::always_inline]] inline void Sm::prepare_next(WaveTiming& wave) {
  const TimedOp& op = *wave.op;
  const Wait* const board = wave.scoreboard;
  Wait sources =
      std::max(std::max(board[op.needs[0]], board[op.needs[1]]), std::max(board[op.needs[2]], board[op.needs[3]]));
  if (op.has_other_needs) {
    for (const RegisterSlot slot : setup_.code.more_needs(op)) sources = std::max(sources, board[slot]);
    if (op.queue != Queue::None) sources = std::max(sources, wave.queue(op.queue).wait_for(op.queue_keeps));
    if (sources.until() < kNever) sources = Wait(sources.until() + op.source_delay, sources.reason());
    if (op.enters_chunk) sources = std::max(sources, Wait(fetch_.enter(op.chunk, wave.accounted), Activity::Fetch));
  }
  if (sources == kUnwaited) [[unlikely]]
    refuse_unwaited_read(wave);
  wave.ready = std::max(sources, wave.held);
  simds_[wave.simd].set_next(wave.position, wave.ready.until(), pipe_index(wave.simd, op.pipe));
}

void Sm::wake(WaveTiming& wave) {
  prepare_next(wave);
  Simd& simd = simds_[wave.simd];
  simd.next_event = std::min(simd.next_event, std::max(wave.ready.until(), simd.port_free()));
}

void Sm::set_results(WaveTiming& wave, const TimedOp& op, Wait ready) const {
  wave.scoreboard[op.results[0]] = wave.scoreboard[op.results[1]] = ready;
  for (const RegisterSlot slot : setup_.code.more_results(op)) wave.scoreboard[slot] = ready;
}

// The wave has waited for these entries, so their results may be read.
void Sm::drain_queue(WaveTiming& wave, const TimedOp& op) const {
  AccessQueue& queue = wave.queue(op.queue);
  while (queue.size() > op.queue_keeps) {
    const std::uint32_t pc = queue.pop().pc;
    if (op.queue != Queue::Copies) set_results(wave, setup_.code.ops[pc], Wait());
  }
}

void Sm::refuse_unwaited_read(const WaveTiming& wave) const {
  const isa::Instruction& instruction = worker_.device.code().instruction(pc_of(*wave.op));
  const std::string message =
      fmt::format("{} reads a register whose load is still pending; on {} a wait_memory or wait_shared must come first",
                  isa::mnemonic(instruction), setup_.arch.target.name);
  throw KernelFault(error_at(worker_.device.program(), instruction.location, message).what());
}

}  // namespace gpusim::sim
