#include "sim/timing/resident_blocks.hpp"

#include <bit>
#include <utility>

#include "isa/support/rounding.hpp"
#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {
namespace {

// Where the caches see local memory: far above every buffer.
constexpr std::uint64_t kScratchBase = std::uint64_t{1} << 48;

std::uint64_t scratch_per_wave(const Execution& execution) {
  // A recursive kernel's stack has no static size. Deeper frames overlap the next wave's, in the cache tags only.
  constexpr std::uint64_t kRoomForRecursion = 4096;
  constexpr std::uint64_t kAlignment = 8;  // times 32 lanes is the longest line, so a wave's scratch starts on one
  const isa::Resources& resources = execution.program().functions[0].resources;
  const std::uint64_t bytes = resources.stack_bytes + (resources.recursive ? kRoomForRecursion : 0);
  return round_up(bytes, kAlignment) * execution.wave_size();
}

// Where local memory is scattered, each wave's is one run of lines that starts in any set. Runs that overlap make a few
// waves miss often, and the launch waits for those.
std::uint64_t scratch_of(const Arch& arch, std::uint64_t bytes, std::uint64_t wave) {
  constexpr std::uint32_t kMostLinesSkipped = 1024;  // more than L1 has sets
  if (!arch.l2.scatters_local) return kScratchBase + wave * bytes;
  const std::uint64_t skipped = wave * kMostLinesSkipped + random_hash(static_cast<LineId>(wave), kMostLinesSkipped);
  return kScratchBase + wave * bytes + skipped * arch.line_bytes;
}

}  // namespace

ResidentBlocks::ResidentBlocks(const SmSetup& setup, Counters& counters, std::uint32_t sm)
    : dispatch_(setup.arch.dispatch),
      code_(setup.code),
      execution_(setup.execution),
      accounting_(sm, setup.code, counters, setup.observer),
      sm_(sm),
      waves_per_block_(execution_.waves_per_block()),
      runs_blocks_ahead_(code_.runs_blocks_ahead && setup.network == nullptr),
      slots_(setup.blocks_per_sm),
      waves_(slots_.size() * waves_per_block_),
      scoreboards_(waves_.size() * code_.scoreboard_size),
      queues_(code_.uses_queues ? waves_.size() * kQueueCount : 0),
      counters_(execution_.program().imported ? waves_.size() * isa::kDependenceCounters : 0) {
  const std::uint64_t scratch_bytes = scratch_per_wave(execution_);
  for (std::size_t slot = 0; slot < waves_.size(); ++slot) {
    WaveTiming& wave = waves_[slot];
    wave.scoreboard = &scoreboards_[slot * code_.scoreboard_size];
    wave.queues = queues_.empty() ? nullptr : &queues_[slot * kQueueCount];
    wave.counters = counters_.empty() ? nullptr : &counters_[slot * isa::kDependenceCounters];
    wave.context.scratch = scratch_of(setup.arch, scratch_bytes, sm * waves_.size() + slot);
    wave.context.wave = static_cast<std::uint32_t>(slot % waves_per_block_);
    wave.wave_slot = static_cast<std::uint16_t>(slot);
    wave.block_slot = static_cast<std::uint16_t>(slot / waves_per_block_);
  }
}

ThreadBlock& ResidentBlocks::start_execution(const BlockAssignment& assignment, RunAhead& run_ahead) {
  std::unique_ptr<ThreadBlock>& block = slots_[assignment.block_slot].block;
  if (!block) {
    block = run_ahead.spare_block ? std::move(run_ahead.spare_block) : std::make_unique<ThreadBlock>(execution_);
    block->clock = &clock_;
    block->slot = assignment.block_slot;
    block->deferred = execution_.options().is_shared ? &deferred_ : nullptr;
    block->is_mbarrier_late = [this, number = assignment.block_slot](std::uint32_t offset) {
      return is_mbarrier_late_(number, offset, Instant{clock_});
    };
  }
  block->start(assignment.block, sm_, assignment.cluster);
  return *block;
}

std::span<WaveTiming> ResidentBlocks::start(const BlockAssignment& assignment, RunAhead& run_ahead) {
  ThreadBlock& block = start_execution(assignment, run_ahead);
  BlockSlot& slot = slots_[assignment.block_slot];
  slot.live_waves = slot.running_waves = waves_per_block_;
  slot.started = slot.ended = block_starts_.reserve(assignment.at, Ticks::of(dispatch_.sm_block_interval));
  first_start_ = std::min(first_start_, slot.started);

  const Ticks wave_interval = Ticks::of(dispatch_.sm_wave_interval);
  const std::span<WaveTiming> waves = waves_of(assignment.block_slot);
  for (std::size_t i = 0; i < waves.size(); ++i) {
    WaveTiming& wave = waves[i];
    wave.wave = &block.waves()[i];
    wave.context.block = assignment.block;
    wave.op = code_.ops.data();
    wave.accounted = wave.drained = wave_starts_.reserve(slot.started, wave_interval);
    wave.held = Wait(wave.accounted, Activity::Issue);
    wave.phase = WavePhase::Running;
    std::fill_n(wave.scoreboard, code_.scoreboard_size, Wait());
    if (wave.counters != nullptr) std::fill_n(wave.counters, isa::kDependenceCounters, DependenceCounter());
    for (int queue = 0; wave.queues != nullptr && queue < kQueueCount; ++queue) wave.queues[queue].clear();
  }
  // The blocks of a cluster must all have started before one runs.
  if (runs_blocks_ahead_) run_ahead.run_block(waves, true);
  if (block.finished() && !run_ahead.spare_block) {
    run_ahead.spare_block = std::move(slot.block);
    for (WaveTiming& wave : waves) wave.wave = nullptr;
  }
  return waves;
}

[[gnu::noinline]] void ResidentBlocks::start_next_burst(WaveTiming& wave, Instant now, RunAhead& run_ahead) {
  if (wave.executed.instructions == 0) {
    clock_ = cycle_number(now);
    run_ahead.run_at_issue(wave);
  }
  std::swap(wave.issuing, wave.executed);
  wave.executed.instructions = 0;
  wave.executed.outcomes.clear();
  wave.executed.lines.clear();
  wave.burst = BurstCursor(wave.issuing);
  wave.burst.prefetch();
  if (code_.runs_blocks_ahead && wave.wave != nullptr && !std::exchange(slots_[wave.block_slot].needs_refill, true))
    to_refill_.push_back(wave.block_slot);
}

void ResidentBlocks::refill(RunAhead& run_ahead) {
  for (const std::uint32_t block_slot : to_refill_) {
    slots_[block_slot].needs_refill = false;
    run_ahead.run_block(waves_of(block_slot), false);
  }
  to_refill_.clear();
}

std::uint64_t ResidentBlocks::pass_barrier(WaveTiming& wave, Step step) {
  BlockSlot& slot = slots_[wave.block_slot];
  // Unless barriers are passed ahead, the instruction has only just been executed.
  const bool waits = step == Step::Barrier && (code_.passes_barriers_ahead || wave.wave->state == WaveState::AtBarrier);
  if (waits) {
    wave.phase = WavePhase::AtBarrier;
    wave.held = Wait(kNever, Activity::Barrier);
  }
  if (!code_.passes_barriers_ahead) return slot.block->released();
  slot.waiting_waves |= waits ? std::uint64_t{1} << wave.context.wave : 0;
  if (--slot.running_waves > 0) return 0;
  slot.running_waves = std::popcount(slot.waiting_waves);
  return std::exchange(slot.waiting_waves, 0);
}

void ResidentBlocks::take_retirements(Instant before, std::vector<Retirement>& due) {
  if (earliest_input_ >= kNever) return;
  earliest_input_ = kNever;
  std::erase_if(retirements_, [&](const Retirement& retirement) {
    if (retirement.time < before) {
      due.push_back(retirement);
    } else {
      earliest_input_ = std::min(earliest_input_, retirement.time + dispatch_.block_latency);
    }
    return retirement.time < before;
  });
}

void ResidentBlocks::retire_if_drained(WaveTiming& wave) {
  if (wave.unanswered > 0) return;
  accounting_.charge(wave, Activity::Drain, std::max(wave.drained, wave.accounted));
  wave.phase = WavePhase::Retired;
  BlockSlot& slot = slots_[wave.block_slot];
  slot.ended = std::max(slot.ended, wave.accounted);
  if (--slot.live_waves > 0) return;
  retirements_.push_back({slot.ended, sm_, wave.block_slot, wave.context.block});
  earliest_input_ = std::min(earliest_input_, slot.ended + dispatch_.block_latency);
  last_retirement_ = std::max(last_retirement_, slot.ended);
  accounting_.report_block(wave.context.block, slot.started, slot.ended);
}

const Wave* ResidentBlocks::unfinished_wave() const {
  const Wave* waiting = nullptr;
  for (const WaveTiming& timing : waves_) {
    if (timing.wave == nullptr || timing.wave->state == WaveState::Ended) continue;
    if (timing.wave->state == WaveState::Running) return timing.wave;
    if (waiting == nullptr) waiting = timing.wave;
  }
  return waiting;
}

}  // namespace gpusim::sim
