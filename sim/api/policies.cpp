#include "sim/api/policies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "sim/config/schedulers.hpp"

namespace gpusim::api {
namespace {

// By isa::Bank.
constexpr auto kFileNames = std::to_array<std::string_view>({"vgprs", "agprs", "sgprs", "predicates", "convergence"});

InstructionKind kind_of(const sim::TimedOp& op) {
  switch (op.kind) {
    case sim::OpKind::Access:
    case sim::OpKind::BulkCopy:
      return op.direction == sim::Direction::Read    ? InstructionKind::Load
             : op.direction == sim::Direction::Write ? InstructionKind::Store
                                                     : InstructionKind::Atomic;
    case sim::OpKind::UniformLoad: return InstructionKind::Load;
    case sim::OpKind::Wait:
    case sim::OpKind::Commit: return InstructionKind::Wait;
    case sim::OpKind::Control: return InstructionKind::Branch;
    case sim::OpKind::Barrier:
    case sim::OpKind::MbarrierUpdate:
    case sim::OpKind::MbarrierWait:
    case sim::OpKind::ClusterBarrier: return InstructionKind::Barrier;
    case sim::OpKind::Exit: return InstructionKind::Exit;
    case sim::OpKind::Plain:
    case sim::OpKind::SharedPipe:
    case sim::OpKind::Product:
    case sim::OpKind::ProductCommit: break;
  }
  return InstructionKind::Arithmetic;
}

ResidentWave public_wave(const sim::ScheduledWave& wave) {
  return {.id = wave.id,
          .slot = wave.slot,
          .block = wave.block,
          .block_slot = wave.block_slot,
          .wave = wave.wave,
          .started = sim::cycle_number(wave.started),
          .last_issue = sim::cycle_number(wave.last_issue),
          .issued = wave.issued,
          .instruction = wave.pc,
          .kind = kind_of(*wave.op),
          .pipe = isa::kPipeNames[static_cast<std::size_t>(wave.op->pipe)],
          .is_spill = wave.op->is_spill,
          .is_ready = wave.is_ready,
          .state = sim::kActivityNames[static_cast<std::size_t>(wave.state)],
          .awaits_memory = wave.awaits_memory,
          .is_at_barrier = wave.is_at_barrier,
          .block_waves = wave.block_waves,
          .block_waves_at_barrier = wave.block_waves_at_barrier};
}

class SchedulerAdapter final : public sim::SchedulingPolicy {
 public:
  explicit SchedulerAdapter(std::unique_ptr<WaveScheduler> scheduler) : scheduler_(std::move(scheduler)) {}

  WaveScheduler& scheduler() const { return *scheduler_; }

  std::optional<std::size_t> choose(sim::Instant now, std::span<const sim::ScheduledWave> waves,
                                    std::size_t last) override {
    std::ranges::transform(waves, waves_.begin(), public_wave);
    simd_ = {sim::cycle_number(now), {waves_.data(), waves.size()}, last};
    return scheduler_->choose(simd_);
  }
  void on_issue(std::size_t chosen) override { scheduler_->on_issue(simd_, chosen); }
  void on_start(const sim::ScheduledWave& wave) override { scheduler_->on_start(public_wave(wave)); }
  void on_exit(const sim::ScheduledWave& wave) override { scheduler_->on_exit(public_wave(wave)); }
  void on_l1_access(const sim::ScheduledWave& wave, sim::Instant now, sim::LineId line, bool is_write,
                    bool is_hit) override {
    scheduler_->on_l1_access({sim::cycle_number(now), wave.id, wave.slot, line, is_write, is_hit});
  }
  void on_l1_eviction(const sim::ScheduledWave& owner, sim::Instant now, sim::LineId line) override {
    scheduler_->on_l1_eviction({sim::cycle_number(now), owner.id, owner.slot, line});
  }

 private:
  std::unique_ptr<WaveScheduler> scheduler_;
  std::array<ResidentWave, sim::kMostWavesPerSimd> waves_;
  SimdState simd_;  // of the last choice
};

SpillCandidate public_candidate(const isa::SpillCandidate& own) {
  return {.name = own.name,
          .line = own.line,
          .registers = own.registers,
          .next_use = own.next_use,
          .loop_exits = own.loop_exits,
          .range_left = own.range_left,
          .reads = own.reads,
          .writes = own.writes,
          .weighted_reads = own.weighted_reads,
          .weighted_writes = own.weighted_writes,
          .loop_depth = own.loop_depth,
          .degree = own.degree,
          .can_rematerialize = own.can_rematerialize,
          .is_stored = own.is_stored,
          .reload_cycles = own.reload_cycles};
}

}  // namespace

sim::SchedulerFactory adapt_scheduler(SchedulerFactory factory) {
  struct Shared {
    SchedulerFactory factory;
    std::mutex calling;
  };
  const auto shared = std::make_shared<Shared>();
  shared->factory = std::move(factory);
  return [shared](const sim::SimdPlace& place) -> std::unique_ptr<sim::SchedulingPolicy> {
    const std::scoped_lock lock(shared->calling);
    WaveScheduler* const first =
        place.first == nullptr ? nullptr : &static_cast<SchedulerAdapter*>(place.first)->scheduler();
    std::unique_ptr<WaveScheduler> scheduler = shared->factory(
        {place.sm, place.simd, place.simds, place.wave_slots, place.block_slots, place.l1_lines, first});
    if (!scheduler) {
      throw Error(Error::Kind::Input,
                  fmt::format("the scheduler factory gave null for SIMD {} on SM {}", place.simd, place.sm));
    }
    return std::make_unique<SchedulerAdapter>(std::move(scheduler));
  };
}

isa::SpillPolicy adapt_spill_policy(const SpillPolicy& policy) {
  return [&policy](const isa::SpillChoice& choice) {
    std::vector<SpillCandidate> candidates(choice.candidates.size());
    std::ranges::transform(choice.candidates, candidates.begin(), public_candidate);
    const std::size_t chosen = policy.choose({.function = choice.function,
                                              .file = kFileNames[index_of(choice.bank)],
                                              .limit = choice.limit,
                                              .is_for_whole_range = choice.is_for_whole_range,
                                              .loop_depth = choice.loop_depth,
                                              .candidates = candidates,
                                              .built_in = choice.built_in});
    if (chosen < candidates.size()) return chosen;
    throw Error(Error::Kind::Input,
                fmt::format("in {}, the supplied spill policy chose index {}, but the last candidate has index {}",
                            choice.function, chosen, candidates.size() - 1));
  };
}

}  // namespace gpusim::api
