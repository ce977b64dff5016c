#include "sim/timing/copy_engine.hpp"

#include <algorithm>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {

CopyEngine::CopyEngine(const Arch& arch, BarrierUnit& barriers)
    : arch_(arch),
      barriers_(barriers),
      link_(arch, {arch.l1.reads_in_flight, arch.l1.reads_in_flight, arch.l1.writes_in_flight,
                   arch.copy_engine.load_bytes_per_cycle, arch.copy_engine.store_bytes_per_cycle, 1}) {}

void CopyEngine::issue(WaveTiming& wave, const TimedOp& op, Instant now) {
  const AsyncEffects& effects = wave.wave->block->effects;
  if (effects.copies == 0) return;
  const CopyEngineTiming& timing = arch_.copy_engine;
  const Instant start =
      engine_.reserve(now, Ticks::of(std::max(timing.copy_interval * effects.copies,
                                              timing.row_interval * static_cast<double>(std::max<std::size_t>(
                                                                        effects.rows, wave.issuing.lines.size())))));
  Completion completion = link_.bypass(start, wave.issuing.lines, op.direction);
  completion.earliest = engine_.free_at();
  if (op.direction != Direction::Read) {
    wave.drained = std::max(wave.drained, link_.last_departure());
    // A wait is over once the source has been read, whether or not it says so [probe].
    AccessQueue& groups = wave.queue(Queue::BulkStores);
    groups.at(groups.open()).done =
        Wait(std::max(link_.last_departure(), completion.earliest) + timing.store_latency, Activity::Memory);
    return;
  }
  // A copy between blocks, or of a box that lies outside its tensor, asks nothing of L2.
  if (completion.first == completion.end) {
    for (const MbarrierUpdate& update : effects.updates) {
      const Instant arrives =
          barriers_.deliver(*update.block, start, divide_up<std::uint64_t>(effects.shared_bytes, arch_.sector_bytes));
      barriers_.begin(update, now).land(std::max(arrives, completion.earliest) + timing.latency);
    }
    return;
  }
  if (effects.updates.empty()) return;
  pending_.push_back({completion, &wave, effects.updates.size()});
  for (const MbarrierUpdate& update : effects.updates) landings_.push_back(barriers_.begin(update, now));
  ++wave.unanswered;
}

void CopyEngine::collect_answers(const std::function<void(WaveTiming&)>& then) {
  for (; !pending_.empty() && link_.is_answered(pending_.front().completion); pending_.pop_front()) {
    land(pending_.front());
    then(*pending_.front().wave);
  }
  if (pending_.empty() || pending_.front().completion.first >= link_.answered()) return;
  // The link forgets its answers, so those of a long copy are taken up as they come.
  Completion& oldest = pending_.front().completion;
  oldest = {link_.time_of({oldest.earliest, oldest.first, link_.answered()}), link_.answered(), oldest.end};
}

void CopyEngine::land(const PendingCopy& copy) {
  WaveTiming& wave = *copy.wave;
  const Instant answered = link_.time_of(copy.completion), done = answered + arch_.copy_engine.latency;
  for (std::size_t count = 0; count < copy.landings; ++count, landings_.pop_front()) landings_.front().land(done);
  wave.drained = std::max(wave.drained, answered);
  --wave.unanswered;
}

}  // namespace gpusim::sim
