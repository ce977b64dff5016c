// The timing of memory instructions inside an SM.
#include "sim/timing/sm.hpp"

namespace gpusim::sim {

// A pipe that the SIMDs share has a queue in front, so it takes instructions before it can start them.
Instant Sm::occupy_shared(isa::Pipe pipe, Instant now, Ticks work) {
  Port& port = shared_pipes_[static_cast<std::size_t>(pipe)];
  const Instant start = port.reserve(now, work);
  pipe_ready_[pipe_index(0, pipe)] =
      port.free_at() - std::min<Cycles>(since_start(port.free_at()), setup_.arch.l1.queue_cycles);
  return start;
}

Instant Sm::occupy(const WaveTiming& wave, isa::Pipe pipe, Instant now, Ticks work) {
  if (isa::is_per_sm(pipe)) return occupy_shared(pipe, now, work);
  pipe_ready_[pipe_index(wave.simd, pipe)] = now + work.cycles();
  return now;
}

void Sm::issue_access(WaveTiming& wave, const TimedOp& op, Instant now) {
  const Outcome& outcome = wave.burst.take_outcome();
  Completion completion;
  if (outcome.traffic == Traffic::Constant) {
    const Cycles misses =
        memory_.read_constant(wave.burst.take_lines(outcome), worker_.counters.memory[Traffic::Constant]);
    // Without a constant pipe, lanes that differ are served together as by L1.
    const std::uint32_t passes = op.pipe == isa::Pipe::Constant ? outcome.passes : outcome.lines;
    const Instant start = occupy(wave, op.pipe, now, Ticks::whole(op.interval) * passes);
    completion.earliest = start + op.interval * (passes - 1) + op.latency + misses;
  } else if (outcome.lines > 0) {
    completion = access_lines(wave, op, outcome, now);
    if (outcome.passes > 0) completion.earliest = std::max(completion.earliest, access_banks(op, outcome, now));
  } else if (outcome.passes > 0) {
    completion.earliest = access_banks(op, outcome, now);
  } else {
    completion.earliest = occupy(wave, op.pipe, now, Ticks::whole(op.interval)) + op.wave_cycles;  // no lane is active
  }
  track(wave, op, completion);
}

Instant Sm::access_banks(const TimedOp& op, const Outcome& outcome, Instant now) {
  const SharedTiming& shared = setup_.arch.shared;
  const isa::Cost& cost = setup_.arch.target.cost(isa::CostClass::Shared);
  const Cycles pass = op.direction == Direction::Atomic ? shared.atomic_interval : shared.pass_interval;
  const Cycles busy = std::max(Cycles(cost.interval), pass * outcome.passes);
  const isa::Pipe pipe = isa::is_per_sm(cost.pipe) ? cost.pipe : isa::Pipe::Shared;
  return occupy_shared(pipe, now, Ticks::whole(busy)) + busy - Cycles(cost.interval) + Cycles(cost.latency);
}

Completion Sm::access_lines(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now) {
  const std::span<const LineAccess> lines = wave.burst.take_lines(outcome);
  SpaceCounters& counters = worker_.counters.memory[outcome.traffic];
  if (op.is_scalar) {
    const Instant start = occupy(wave, op.pipe, now, Ticks::whole(op.interval));
    Completion completion = memory_.read_scalar(start, lines, counters);
    completion.earliest = std::max(completion.earliest, start + op.latency);
    return completion;
  }

  const Ticks work =
      std::max(Ticks::whole(std::max<Cycles>(op.interval, outcome.data_cycles)), line_time_ * lines.size());
  Instant start = occupy(wave, op.pipe, now, work);
  // Where L1 and shared memory are one array, they take turns at it. A copy between them passes it once.
  if (!setup_.arch.l1.carve_outs.empty() && op.pipe != isa::Pipe::Shared && outcome.passes == 0) {
    start = std::max(start, occupy_shared(isa::Pipe::Shared, now, Ticks::whole(outcome.data_cycles)));
  }
  Completion completion = op.bypasses_l1                    ? memory_.bypass(start, lines, op.direction)
                          : op.direction == Direction::Read ? memory_.read(start, lines, counters)
                                                            : memory_.write(start, lines);
  completion.earliest = std::max(completion.earliest, start + work.cycles() - op.interval + op.latency);
  if (completion.first < completion.end) {
    // A request that cannot leave holds up everything behind it.
    const Instant departure = memory_.last_departure();
    occupy(wave, op.pipe, isa::is_per_sm(op.pipe) ? departure : now, Ticks());
    wave.drained = std::max(wave.drained, departure + op.latency);
  }
  return completion;
}

void Sm::track(WaveTiming& wave, const TimedOp& op, const Completion& completion) {
  const bool joins_queue = op.queue != Queue::None && op.kind != OpKind::Wait;
  // Nothing ever waits for a store that no counter counts.
  if (!joins_queue && op.results[0] == kDiscarded) return;
  PendingAccess access{completion, &wave, &op, 0};
  if (joins_queue) {
    AccessQueue& queue = wave.queue(op.queue);
    access.entry = queue.open();
    queue.at(access.entry).pc = pc_of(op);
    ++queue.at(access.entry).unanswered;
    if (op.enqueues) queue.close();
  }
  ++wave.unanswered;
  const bool is_answered = memory_.is_answered(completion);
  if (joins_queue || !is_answered) set_results(wave, op, joins_queue ? kUnwaited : kUnanswered);
  if (is_answered) {
    complete(access);
  } else {
    pending_.push_back(access);
  }
}

void Sm::complete(const PendingAccess& access) {
  WaveTiming& wave = *access.wave;
  const TimedOp& op = *access.op;
  const Wait done(memory_.time_of(access.completion), op.result_reason);
  if (op.queue == Queue::None) {
    set_results(wave, op, done);
  } else {
    AccessQueue::Entry& entry = wave.queue(op.queue).at(access.entry);
    entry.done = std::max(entry.done, done);
    --entry.unanswered;
  }
  wave.drained = std::max(wave.drained, done.until());
  --wave.unanswered;
}

// Wakes the waves whose accesses L2 has answered.
void Sm::collect_answers() {
  if (std::exchange(collected_, memory_.answered()) == memory_.answered()) return;
  for (const PendingAccess& access : pending_) {
    if (memory_.is_answered(access.completion)) prefetch(*access.wave);
  }
  std::erase_if(pending_, [&](const PendingAccess& access) {
    if (!memory_.is_answered(access.completion)) return false;
    complete(access);
    WaveTiming& wave = *access.wave;
    if (wave.phase == WavePhase::Running && wave.ready.until() >= kNever) wake(wave);
    if (wave.phase == WavePhase::Draining && wave.unanswered == 0) retire_wave(wave);
    return true;
  });
}

}  // namespace gpusim::sim
