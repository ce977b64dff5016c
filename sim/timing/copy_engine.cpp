#include "sim/timing/copy_engine.hpp"

#include <algorithm>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {

CopyEngine::CopyEngine(const Arch& arch, Pipes& pipes, BarrierUnit& barriers)
    : arch_(arch),
      pipes_(pipes),
      barriers_(barriers),
      link_(arch, {arch.copy_engine.lines_in_flight, arch.copy_engine.lines_in_flight,
                   arch.copy_engine.load_bytes_per_cycle, arch.copy_engine.store_bytes_per_cycle, 1}) {}

void CopyEngine::issue(WaveTiming& wave, const TimedOp& op, Instant now) {
  const AsyncEffects& effects = wave.wave->block->effects;
  if (effects.copies == 0) return;
  const CopyEngineTiming& timing = arch_.copy_engine;
  const Instant start = engine_.reserve(
      now, Ticks::of(std::max(timing.copy_interval * effects.copies, timing.row_interval * effects.rows)));
  Completion completion = link_.bypass(start, wave.burst.lines(), op.direction);
  completion.earliest = engine_.free_at();
  // A copy between blocks, or of a box that lies outside its tensor, asks nothing of L2.
  if (completion.first == completion.end) {
    for (const MbarrierUpdate& update : effects.updates) {
      const Instant arrives =
          barriers_.deliver(*update.block, start, divide_up<std::uint64_t>(effects.shared_bytes, arch_.sector_bytes));
      barriers_.begin(update, now).land(std::max(arrives, completion.earliest) + timing.latency);
    }
    return;
  }
  PendingCopy& copy = pending_.emplace_back(PendingCopy{completion, &wave, effects.updates.size()});
  for (const MbarrierUpdate& update : effects.updates) landings_.push_back(barriers_.begin(update, now));
  ++wave.unanswered;
  if (op.direction == Direction::Read) return;
  AccessQueue &reads = wave.queue(Queue::BulkReads), &writes = wave.queue(Queue::BulkWrites);
  reads.at(reads.open()).done =
      Wait(std::max(link_.last_departure(), completion.earliest) + timing.read_latency, Activity::Memory);
  ++writes.at(copy.group.emplace(writes.open())).unanswered;
}

void CopyEngine::collect_answers(const std::function<void(WaveTiming&)>& then) {
  for (; !pending_.empty() && link_.is_answered(pending_.front().completion); pending_.pop_front()) {
    land(pending_.front());
    then(*pending_.front().wave);
  }
}

void CopyEngine::land(const PendingCopy& copy) {
  WaveTiming& wave = *copy.wave;
  const Instant answered = link_.time_of(copy.completion), done = answered + arch_.copy_engine.latency;
  for (std::size_t count = 0; count < copy.landings; ++count, landings_.pop_front()) landings_.front().land(done);
  if (copy.group) {
    AccessQueue::Entry& group = wave.queue(Queue::BulkWrites).at(*copy.group);
    group.done = std::max(group.done, Wait(done, Activity::Memory));
    --group.unanswered;
  }
  wave.drained = std::max(wave.drained, answered);
  --wave.unanswered;
}

}  // namespace gpusim::sim
