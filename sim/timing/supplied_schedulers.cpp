#include "sim/timing/supplied_schedulers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpusim::sim {
namespace {

// A policy may hold waves while others wait for memory, so the limit lies far beyond such a wait.
Cycles longest_hold(const Arch& arch) { return std::max(Cycles(100'000), arch.dram.latency * 100); }

}  // namespace

SuppliedSchedulers::SuppliedSchedulers(const SmSetup& setup, std::uint32_t sm, ResidentBlocks& blocks, SmMemory& memory)
    : code_(setup.code),
      blocks_(blocks),
      sm_(sm),
      longest_hold_(longest_hold(setup.arch)),
      simds_(setup.arch.target.simds),
      block_counts_(setup.blocks_per_sm) {
  SimdPlace place{.sm = sm,
                  .simds = static_cast<std::uint32_t>(simds_.size()),
                  .wave_slots = setup.blocks_per_sm * setup.execution.waves_per_block(),
                  .block_slots = static_cast<std::uint32_t>(setup.blocks_per_sm),
                  .l1_lines = static_cast<std::uint32_t>(setup.l1_bytes / setup.arch.line_bytes)};
  for (Simd& simd : simds_) {
    simd.policy = setup.scheduler(place);
    place.first = simds_.front().policy.get();
    ++place.simd;
  }
  memory.log_lookups_in(lookups_);
}

void SuppliedSchedulers::admit(const WaveTiming& wave) {
  simds_[wave.simd].waves.push_back({.id = admitted_++,
                                     .block = wave.context.block,
                                     .slot = wave.wave_slot,
                                     .block_slot = wave.block_slot,
                                     .wave = wave.context.wave,
                                     .started = wave.accounted,
                                     .last_issue = wave.accounted});
}

std::optional<int> SuppliedSchedulers::choose(std::size_t simd, const WaveScheduler& scheduler,
                                              const Pipes::ReadyTimes& pipes, Instant now) {
  Simd& own = simds_[simd];
  const std::size_t known = own.started;
  // An SM is given a block ahead of its start, and starts waves in order.
  while (own.started < own.waves.size() && own.waves[own.started].started <= now) ++own.started;
  const std::span<ScheduledWave> waves(own.waves.data(), own.started);
  if (!are_blocks_counted_) count_blocks();
  const WaveSet ready = scheduler.ready_waves(pipes);
  for (int i = 0; i < std::ssize(waves); ++i) update(waves[i], scheduler.wave(i), (ready >> i & 1) != 0, now);
  for (const ScheduledWave& wave : waves.subspan(known)) own.policy->on_start(wave);

  const std::optional<std::size_t> chosen = own.policy->choose(now, waves, scheduler.last_issued());
  if (!chosen) {
    for_each_lane(ready, [&](int i) { waves[i].first_held = std::min(waves[i].first_held, now); });
    limit_holding(simd, now);
    return std::nullopt;
  }
  if (*chosen >= waves.size())
    refuse(simd, now, fmt::format("chose index {}, but the last of its waves has index {}", *chosen, waves.size() - 1));
  if (const ScheduledWave& wave = waves[*chosen]; !wave.is_ready) {
    refuse(simd, now,
           fmt::format("chose index {}, which is not ready: wave {} of block {} is in the state '{}'", *chosen,
                       wave.wave, wave.block, kActivityNames[static_cast<std::size_t>(wave.state)]));
  }
  return static_cast<int>(*chosen);
}

void SuppliedSchedulers::issued(const WaveTiming& wave, int position, const TimedOp& op, Instant now) {
  Simd& own = simds_[wave.simd];
  ScheduledWave& shown = own.waves[position];
  held_since_ = kNever;
  if (may_run_alone(op.kind)) are_blocks_counted_ = false;
  own.policy->on_issue(position);
  ++shown.issued;
  shown.last_issue = now;
  shown.first_held = kNever;
  report_l1(shown, wave.simd, now);
  if (wave.phase <= WavePhase::AtBarrier) return;
  own.policy->on_exit(shown);
  own.waves.erase(own.waves.begin() + position);
  --own.started;
}

void SuppliedSchedulers::count_blocks() {
  for (std::uint32_t slot = 0; slot < block_counts_.size(); ++slot) {
    BlockCounts& counts = block_counts_[slot] = {};
    for (const WaveTiming& wave : blocks_.waves_of(slot)) {
      counts.waves += wave.phase <= WavePhase::AtBarrier ? 1 : 0;
      counts.at_barrier += wave.phase == WavePhase::AtBarrier ? 1 : 0;
    }
  }
  are_blocks_counted_ = true;
}

void SuppliedSchedulers::update(ScheduledWave& shown, const WaveTiming& wave, bool is_ready, Instant now) const {
  const bool lacks_operands = wave.ready.until() > now;
  shown.op = wave.op;
  shown.pc = code_.pc_of(*wave.op);
  shown.is_ready = is_ready;
  shown.is_at_barrier = wave.phase == WavePhase::AtBarrier;
  shown.state = is_ready              ? Activity::NotSelected
                : shown.is_at_barrier ? wave.held.reason()
                : lacks_operands      ? wave.ready.reason()
                                      : wave.op->pipe_reason;
  shown.awaits_memory = lacks_operands && (shown.state == Activity::Memory || shown.state == Activity::Spill ||
                                           shown.state == Activity::Texture);
  shown.block_waves = block_counts_[wave.block_slot].waves;
  shown.block_waves_at_barrier = block_counts_[wave.block_slot].at_barrier;
}

void SuppliedSchedulers::report_l1(const ScheduledWave& wave, std::size_t simd, Instant now) {
  for (const L1Lookup& lookup : lookups_) {
    simds_[simd].policy->on_l1_access(wave, now, lookup.line, lookup.is_write, lookup.is_hit);
    if (const auto owner = lookup.evicted ? owners_.find(*lookup.evicted) : owners_.end(); owner != owners_.end()) {
      Simd& owning = simds_[owner->second.simd];
      const auto resident = std::ranges::find(owning.waves, owner->second.wave_id, &ScheduledWave::id);
      if (resident != owning.waves.end()) owning.policy->on_l1_eviction(*resident, now, owner->first);
      owners_.erase(owner);
    }
    if (lookup.allocates) owners_[lookup.line] = {wave.id, simd};
  }
  lookups_.clear();
}

void SuppliedSchedulers::limit_holding(std::size_t simd, Instant now) {
  held_since_ = std::min(held_since_, now);
  if (now - held_since_ < longest_hold_) return;
  const bool has_barrier = std::ranges::any_of(block_counts_, [](BlockCounts block) { return block.at_barrier > 0; });
  refuse(simd, now,
         fmt::format("still holds back every ready wave, and the SM has issued nothing for {} cycles{}",
                     longest_hold_.count(), has_barrier ? "; other waves wait for those at a barrier" : ""));
}

void SuppliedSchedulers::refuse(std::size_t simd, Instant now, const std::string& what) const {
  throw SchedulerError(
      fmt::format("at cycle {}, the supplied scheduler of SIMD {} on SM {} {}", cycle_number(now), simd, sm_, what));
}

}  // namespace gpusim::sim
