#include "sim/timing/barrier_unit.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::sim {

BarrierUnit::BarrierUnit(const SmSetup& setup, std::uint32_t sm, ResidentBlocks& blocks,
                         std::function<void(WaveTiming&)> wake)
    : arch_(setup.arch),
      network_(setup.network),
      sm_(sm),
      blocks_(blocks),
      wake_(std::move(wake)),
      slots_(setup.blocks_per_sm) {
  if (network_ != nullptr) network_->connect(sm, *this);
}

void BarrierUnit::resume(WaveTiming& wave, Wait until) {
  wave.held = Wait(std::max(until.until(), wave.accounted), until.reason());
  wake_(wave);
}

Instant BarrierUnit::deliver(const ThreadBlock& to, Instant now, std::uint64_t packets) const {
  return to.sm() == sm_ ? now : network_->send(sm_, to.sm(), now, packets) + arch_.clusters.latency;
}

Landing BarrierUnit::begin(const MbarrierUpdate& update, Instant now) {
  BarrierUnit& unit = unit_of(*update.block);
  TimedMbarrier& mbarrier = unit.slots_[update.block->slot].mbarriers[update.mbarrier];
  const Landing landing{&unit, &mbarrier, mbarrier.phase};
  ++mbarrier.open.unanswered;
  if (!update.completes_phase) return landing;
  mbarrier.completed.done = std::max(mbarrier.completed.done, mbarrier.open.done);
  mbarrier.completed.unanswered += std::exchange(mbarrier.open.unanswered, 0);
  ++mbarrier.phase;
  // A sleeper only executes its wait again, and is then held until the phase has landed.
  const Wait woken(now + (&unit == this ? arch_.mbarrier.wake_latency : arch_.clusters.latency), Activity::Mbarrier);
  for_each_lane(update.woken, [&](int index) { unit.resume(unit.blocks_.waves_of(update.block->slot)[index], woken); });
  return landing;
}

void Landing::land(Instant at) const {
  TimedMbarrier::Phases& own = phase == mbarrier->phase ? mbarrier->open : mbarrier->completed;
  own.done = std::max(own.done, at);
  --own.unanswered;
  if (mbarrier->completed.unanswered > 0) return;
  while (!mbarrier->waiters.empty()) {
    WaveTiming& wave = *mbarrier->waiters.back();
    mbarrier->waiters.pop_back();
    unit->hold_for_phases(wave);
    unit->wake_(wave);
  }
}

void BarrierUnit::wait_at_mbarrier(WaveTiming& wave, Instant now) {
  if (wave.wave->state == WaveState::Asleep) {
    wave.held = Wait(std::max(now + arch_.mbarrier.time_out, wave.accounted), Activity::Mbarrier);
    return;
  }
  passed_.resize(std::max<std::size_t>(passed_.size(), wave.wave_slot + 1));
  std::vector<TimedMbarrier*>& passed = passed_[wave.wave_slot];
  passed.clear();
  for (const std::uint32_t offset : wave.wave->block->effects.passed)
    passed.push_back(&slots_[wave.block_slot].mbarriers[offset]);
  hold_for_phases(wave);
}

void BarrierUnit::hold_for_phases(WaveTiming& wave) {
  Wait until = wave.held.until() < kNever ? wave.held : Wait(wave.accounted, Activity::Mbarrier);
  for (TimedMbarrier* mbarrier : passed_[wave.wave_slot]) {
    if (mbarrier->completed.unanswered > 0) {
      mbarrier->waiters.push_back(&wave);
      wave.held = Wait(kNever, Activity::Mbarrier);
      return;
    }
    until = std::max(until, Wait(mbarrier->completed.done, Activity::Mbarrier));
  }
  wave.held = until;
}

bool BarrierUnit::is_late(std::uint32_t block_slot, std::uint32_t offset, Instant now) const {
  const auto found = slots_[block_slot].mbarriers.find(offset);
  return found != slots_[block_slot].mbarriers.end() &&
         (found->second.completed.unanswered > 0 || found->second.completed.done > now);
}

void BarrierUnit::arrive_in_cluster(const WaveTiming& wave, Instant at) {
  const Cluster& cluster = wave.wave->block->cluster();
  for (const ThreadBlock* block : cluster.blocks()) {
    if (block == nullptr) continue;
    BarrierUnit& unit = unit_of(*block);
    BlockBarriers& own = unit.slots_[block->slot];
    own.cluster_arrivals = std::max(own.cluster_arrivals, at + arch_.clusters.barrier_latency);
    if (!cluster.has_opened()) continue;
    own.cluster_opened = own.cluster_arrivals;
    for_each_lane(block->released(), [&](int index) {
      WaveTiming& waiter = unit.blocks_.waves_of(block->slot)[index];
      waiter.phase = WavePhase::Running;
      unit.resume(waiter, Wait(own.cluster_opened, Activity::Barrier));
    });
  }
}

void BarrierUnit::wait_in_cluster(WaveTiming& wave) {
  const bool is_held = wave.wave->state == WaveState::AtBarrier;
  if (is_held) wave.phase = WavePhase::AtBarrier;
  wave.held = std::max(wave.held, Wait(is_held ? kNever : slots_[wave.block_slot].cluster_opened, Activity::Barrier));
}

}  // namespace gpusim::sim
