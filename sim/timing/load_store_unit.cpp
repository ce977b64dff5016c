#include "sim/timing/load_store_unit.hpp"

#include <algorithm>

namespace gpusim::sim {

LoadStoreUnit::LoadStoreUnit(const SmSetup& setup, std::uint32_t sm, Pipes& pipes, SmMemory& memory,
                             MemoryCounters& counters)
    : arch_(setup.arch),
      code_(setup.code),
      network_(setup.network),
      followers_(setup.followers),
      sm_(sm),
      pipes_(pipes),
      memory_(memory),
      counters_(counters),
      tag_time_(Ticks::of(1 / arch_.l1.lines_per_cycle)) {}

void LoadStoreUnit::issue(WaveTiming& wave, const TimedOp& op, Instant now) {
  const Outcome& outcome = wave.burst.take_outcome();
  Completion completion;
  if (outcome.traffic == Traffic::Constant) {
    completion.earliest = access_constants(wave, op, outcome, now);
  } else if (outcome.lines > 0) {
    completion = outcome.traffic == Traffic::Shared ? Completion{access_other_sms(wave, op, outcome, now)}
                                                    : access_lines(wave, op, outcome, now);
    if (outcome.passes > 0) completion.earliest = std::max(completion.earliest, access_banks(op, outcome, now));
  } else if (outcome.passes > 0) {
    completion.earliest = access_banks(op, outcome, now);
  } else {
    // No lane is active.
    completion.earliest = pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval)) + op.wave_cycles;
  }
  track(wave, op, completion);
}

Instant LoadStoreUnit::access_constants(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now) {
  const Cycles misses = memory_.read_constant(wave.burst.take_lines(outcome), counters_[Traffic::Constant]);
  // A constant pipe takes a pass for each address; any other takes one for each line, as L1 does.
  const std::uint32_t passes = op.pipe == isa::Pipe::Constant ? outcome.passes : outcome.lines;
  const Instant start = pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval) * passes);
  return start + op.interval * (passes - 1) + op.latency + misses;
}

Instant LoadStoreUnit::access_banks(const TimedOp& op, const Outcome& outcome, Instant now) {
  const isa::Cost& cost = arch_.target.cost(isa::CostClass::Shared);
  const Cycles pass = op.direction == Direction::Atomic ? arch_.shared.atomic_interval : arch_.shared.pass_interval;
  const Cycles busy = std::max(Cycles(cost.interval), pass * outcome.passes);
  const isa::Pipe pipe = isa::is_per_sm(cost.pipe) ? cost.pipe : isa::Pipe::Shared;
  const Cycles replays = std::max(busy - Cycles(cost.interval), arch_.shared.pass_latency * (outcome.passes - 1));
  // What a copy brings is written when it comes, and does not give way to a wgmma [probe].
  const Ticks work = outcome.lines > 0 ? Ticks::whole(busy) : pipes_.beside_matrix_unit(pipe, now, Ticks::whole(busy));
  return pipes_.occupy_shared(pipe, now, work) + replays + Cycles(cost.latency);
}

// Packets that cannot leave hold up the pipe, as requests to L2 do.
[[gnu::noinline]] Instant LoadStoreUnit::access_other_sms(WaveTiming& wave, const TimedOp& op, const Outcome& outcome,
                                                          Instant now) {
  pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval));
  // An atomic carries a value each way.
  const std::uint64_t packets_each = op.direction == Direction::Atomic ? 2 : 1;
  Instant through = now;
  for (const LineAccess& packet : wave.burst.take_lines(outcome))
    through = std::max(through, network_->send(sm_, packet.line, now, packets_each));
  if (isa::is_per_sm(op.pipe))
    pipes_.occupy_shared(op.pipe, through - std::min(through - now, arch_.clusters.latency), Ticks());
  sent_to_cluster_ = std::max(sent_to_cluster_, through);
  wave.drained = std::max(wave.drained, through + arch_.clusters.latency);
  return through + arch_.clusters.latency + op.latency;
}

Completion LoadStoreUnit::access_lines(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now) {
  const std::span<const LineAccess> lines = wave.burst.take_lines(outcome);
  SpaceCounters& counters = counters_[outcome.traffic];
  if (followers_ != nullptr)
    memory_.set_pace(followers_->pace_of(wave.context.block, wave.context.wave, lines[0].is_local));
  if (op.is_scalar) {
    const Instant start = pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval));
    Completion completion = memory_.read_scalar(start, lines, counters);
    completion.earliest = std::max(completion.earliest, start + op.latency);
    return completion;
  }

  const Ticks work =
      std::max(Ticks::whole(std::max<Cycles>(op.interval, outcome.data_cycles)), tag_time_ * lines.size());
  Instant start = pipes_.occupy(wave.simd, op.pipe, now, work);
  // Where L1 and shared memory are one array, they contend for it. A copy between them accesses it only once.
  if (!arch_.l1.carve_outs.empty() && op.pipe != isa::Pipe::Shared && outcome.passes == 0) {
    start = std::max(start, pipes_.occupy_shared(isa::Pipe::Shared, now, Ticks::whole(outcome.data_cycles)));
  }
  const bool is_copy = op.queue == Queue::Copies;
  Completion completion = op.bypasses_l1                    ? memory_.bypass(start, lines, op.direction, is_copy)
                          : op.direction == Direction::Read ? memory_.read(start, lines, counters)
                                                            : memory_.write(start, lines);
  completion.earliest = std::max(completion.earliest, start + work.cycles() - op.interval + op.latency);
  if (completion.first < completion.end) {
    // Head-of-line blocking: a shared pipe starts nothing more until the last request has left, or joined the stores'
    // queue. Nor does shared memory, in the same array.
    const Instant departure = memory_.last_departure();
    const Cycles queued = op.direction == Direction::Write ? arch_.l1.store_queue_cycles : Cycles(0);
    const Instant blocked = departure - std::min(queued, departure - now);
    pipes_.occupy(wave.simd, op.pipe, isa::is_per_sm(op.pipe) ? blocked : now, Ticks());
    if (!arch_.l1.carve_outs.empty()) pipes_.occupy_shared(isa::Pipe::Shared, blocked, Ticks());
    wave.drained = std::max(wave.drained, departure + op.latency);
  }
  return completion;
}

void LoadStoreUnit::track(WaveTiming& wave, const TimedOp& op, const Completion& completion) {
  if (op.queue != Queue::None || completion.needs() != 0) return track_later(wave, op, completion);
  if (op.results[0] == kDiscarded && op.write_counter == kNoCounter) return;
  const Wait done = result_at(completion.earliest, op);
  wave.set_results(code_, op, done);
  if (op.write_counter != kNoCounter) wave.hold_counter(op.write_counter, done);
  wave.drained = std::max(wave.drained, done.until());
}

[[gnu::noinline]] void LoadStoreUnit::track_later(WaveTiming& wave, const TimedOp& op, const Completion& completion) {
  const bool joins_queue = op.queue != Queue::None && op.kind != OpKind::Wait;
  // Nothing ever waits for a store that no wait counter counts.
  if (!joins_queue && op.results[0] == kDiscarded && op.write_counter == kNoCounter) return;
  if (op.write_counter != kNoCounter) wave.raise_counter(op.write_counter);
  PendingAccess access{completion, &wave, &op, 0};
  if (joins_queue) {
    AccessQueue& queue = wave.queue(op.queue);
    access.entry = queue.open();
    queue.at(access.entry).pc = code_.pc_of(op);
    ++queue.at(access.entry).unanswered;
    if (op.enqueues) queue.close();
  }
  ++wave.unanswered;
  const bool is_answered = memory_.is_answered(completion);
  if (joins_queue || !is_answered) wave.set_results(code_, op, joins_queue ? kUnwaited : kUnanswered);
  if (is_answered) {
    complete(access);
  } else {
    pending_.push_back(access);
  }
}

void LoadStoreUnit::follow_copies(WaveTiming& wave, const Landing& landing, Instant earliest) {
  PendingAccess follower{{.earliest = earliest}, &wave, nullptr, 0, landing};
  for (const PendingAccess& access : pending_) {
    if (access.wave == &wave && access.op != nullptr && access.op->queue == Queue::Copies)
      follower.completion.merged_end = std::max(follower.completion.merged_end, access.completion.needs());
  }
  ++wave.unanswered;
  if (follower.completion.needs() == 0) return complete(follower);
  pending_.push_back(follower);
}

void LoadStoreUnit::complete(const PendingAccess& access) {
  WaveTiming& wave = *access.wave;
  if (access.op == nullptr) {
    --wave.unanswered;
    return access.landing.land(std::max(access.completion.earliest, wave.queue(Queue::Copies).latest));
  }
  const TimedOp& op = *access.op;
  const Wait done = result_at(memory_.time_of(access.completion), op);
  if (op.queue == Queue::None || op.kind == OpKind::Wait) {
    wave.set_results(code_, op, done);
  } else {
    AccessQueue::Entry& entry = wave.queue(op.queue).at(access.entry);
    entry.done = std::max(entry.done, done);
    --entry.unanswered;
    wave.queue(op.queue).latest = std::max(wave.queue(op.queue).latest, done.until());
  }
  if (op.write_counter != kNoCounter) wave.hold_counter(op.write_counter, done, 1);
  wave.drained = std::max(wave.drained, done.until());
  --wave.unanswered;
}

}  // namespace gpusim::sim
