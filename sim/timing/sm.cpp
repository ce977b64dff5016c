// The lives of blocks and waves on an SM.
#include "sim/timing/sm.hpp"

#include <bit>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

std::uint64_t scratch_per_wave(const Device& device) {
  constexpr std::uint64_t kRoomForRecursion = 4096;
  constexpr std::uint64_t kAlignment = 8;  // so that a wave's scratch starts on a line
  const isa::Resources& resources = device.program().functions[0].resources;
  const std::uint64_t bytes = resources.stack_bytes + (resources.recursive ? kRoomForRecursion : 0);
  return round_up(bytes, kAlignment) * device.wave_size();
}

}  // namespace

Sm::Sm(const SmSetup& setup, SmWorker& worker, std::uint32_t index)
    : setup_(setup),
      worker_(worker),
      index_(index),
      waves_per_block_(worker.device.waves_per_block()),
      simd_skew_(setup.arch.dispatch.block_latency),
      scratch_stride_(scratch_per_wave(worker.device)),
      line_time_(Ticks::of(1 / setup.arch.l1.lines_per_cycle)),
      simds_(setup.arch.target.simds),
      pipe_ready_(simds_.size() * kPipeCount),
      waves_(std::size_t{waves_per_block_} * setup.blocks_per_sm),
      scoreboards_(waves_.size() * setup.code.scoreboard_size),
      queues_(setup.code.uses_queues ? waves_.size() * kQueueCount : 0),
      places_(setup.blocks_per_sm),
      fetch_(setup.arch.instruction_cache, setup.code.chunks),
      memory_(setup.arch, setup.l1_bytes) {
  if (setup.code.uses_barriers) {
    simd_skew_ = std::clamp(Cycles(setup.arch.target.cost(isa::CostClass::Barrier).latency), Cycles(1), simd_skew_);
  }
  for (std::size_t slot = 0; slot < waves_.size(); ++slot) {
    waves_[slot].scoreboard = &scoreboards_[slot * setup.code.scoreboard_size];
    waves_[slot].queues = queues_.empty() ? nullptr : &queues_[slot * kQueueCount];
    waves_[slot].block = static_cast<std::uint16_t>(slot / waves_per_block_);
  }
}

Simd& Sm::emptiest_simd() {
  std::size_t best = next_simd_;
  for (std::size_t i = 0; i < simds_.size(); ++i) {
    if (simds_[i].count() < simds_[best].count()) best = i;
  }
  next_simd_ = best + 1 == simds_.size() ? 0 : best + 1;
  return simds_[best];
}

void Sm::start_block(const Assignment& assignment) {
  const auto [place, block, at] = assignment;
  const DispatchTiming& dispatch = setup_.arch.dispatch;
  BlockPlace& resident = places_[place];
  if (!resident.block) {
    resident.block = std::make_unique<ThreadBlock>(worker_.device);
    resident.block->clock = &clock_;
  }
  resident.block->start(block, index_);
  resident.number = block;
  resident.live_waves = waves_per_block_;
  resident.started = resident.ended = block_starts_.reserve(at, Ticks::of(dispatch.sm_block_interval));
  first_start_ = std::min(first_start_, resident.started);

  const Ticks wave_interval = Ticks::of(dispatch.sm_wave_interval);
  for (std::uint32_t i = 0; i < waves_per_block_; ++i) {
    WaveTiming& wave = waves_[place * waves_per_block_ + i];
    Simd& simd = emptiest_simd();
    wave.wave = &resident.block->waves()[i];
    wave.op = setup_.code.ops.data();
    wave.accounted = wave.drained = wave_starts_.reserve(resident.started, wave_interval);
    wave.held = Wait(wave.accounted, Activity::Issue);
    wave.simd = static_cast<std::uint8_t>(&simd - simds_.data());
    wave.phase = WavePhase::Running;
    std::fill_n(wave.scoreboard, setup_.code.scoreboard_size, Wait());
    for (int queue = 0; wave.queues != nullptr && queue < kQueueCount; ++queue) wave.queues[queue].clear();
    simd.add(wave);
    wake(wave);
  }
}

void Sm::release_waves(std::uint32_t place, Instant at) {
  for (std::uint64_t released = places_[place].block->released(); released != 0; released &= released - 1) {
    WaveTiming& wave = waves_[place * waves_per_block_ + std::countr_zero(released)];
    wave.phase = WavePhase::Running;
    wave.held = Wait(std::max(at, wave.accounted), Activity::Barrier);
    wake(wave);
  }
}

void Sm::end_wave(WaveTiming& wave) {
  simds_[wave.simd].remove(wave);
  wave.phase = WavePhase::Draining;
  if (wave.unanswered == 0) retire_wave(wave);
}

void Sm::retire_wave(WaveTiming& wave) {
  account(wave, Activity::Drain, std::max(wave.drained, wave.accounted));
  wave.phase = WavePhase::Retired;
  BlockPlace& place = places_[wave.block];
  place.ended = std::max(place.ended, wave.accounted);
  if (--place.live_waves > 0) return;
  retirements_.push_back({place.ended, index_, wave.block});
  last_retirement_ = std::max(last_retirement_, place.ended);
  if (setup_.observer != nullptr) setup_.observer->on_block({index_, place.number, place.started, place.ended});
}

Instant Sm::horizon() const {
  Instant horizon = memory_.horizon();
  for (const Retirement& retirement : retirements_) {
    horizon = std::min(horizon, retirement.time + setup_.arch.dispatch.block_latency);
  }
  return horizon;
}

Instant Sm::frontier() const {
  Instant frontier = horizon();
  for (const Simd& simd : simds_) frontier = std::min(frontier, simd.next_event);
  return frontier;
}

const Wave* Sm::unfinished_wave() const {
  const Wave* found = nullptr;
  for (const WaveTiming& timing : waves_) {
    if (timing.wave == nullptr || timing.wave->state == WaveState::Ended) continue;
    // One that runs says more than one that waits for it.
    if (timing.wave->state == WaveState::Running) return timing.wave;
    if (found == nullptr) found = timing.wave;
  }
  return found;
}

WavePlace Sm::place_of(const WaveTiming& wave) const {
  return {index_, wave.simd, slot_of(wave), places_[wave.block].number, wave.wave->index};
}

}  // namespace gpusim::sim
