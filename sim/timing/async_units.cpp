#include "sim/timing/async_units.hpp"

#include "isa/ir/wgmma.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::sim {

AsyncUnits::AsyncUnits(const SmSetup& setup, std::uint32_t sm, Pipes& pipes, ResidentBlocks& blocks,
                       LoadStoreUnit& load_store, const std::function<void(WaveTiming&)>& wake)
    : arch_(setup.arch),
      code_(setup.code),
      followers_(setup.followers),
      pipes_(pipes),
      blocks_(blocks),
      load_store_(load_store),
      wake_(wake),
      barriers_(setup, sm, blocks, wake),
      copy_engine_(arch_, barriers_),
      matrix_(arch_, pipes) {}

[[gnu::noinline]] void AsyncUnits::issue(WaveTiming& wave, const TimedOp& op, Instant now, Step step) {
  const Op& executed = wave.wave->ops[code_.pc_of(op)];
  if (is_wgmma(executed.operation.opcode)) matrix_.issue(wave, executed, now);
  if (op.kind == OpKind::Product) return;
  // The wave may execute it again, or other lanes of it may run first.
  wave.op = &code_.ops[wave.wave->pc];
  if (op.kind == OpKind::ProductCommit) return step == Step::Async ? commit_products(wave, now) : void();

  const Instant start = pipes_.occupy(wave.simd, op.pipe, now, Ticks::whole(op.interval));
  if (op.kind != OpKind::ClusterBarrier && wave.wave->state != WaveState::Asleep)
    load_store_.track(wave, op, {.earliest = start + op.latency});
  if (step != Step::Async) return;
  switch (op.kind) {
    case OpKind::BulkCopy:
      if (followers_ != nullptr && !wave.issuing.lines.empty())
        copy_engine_.link().set_pace(followers_->pace_of(wave.context.block, wave.context.wave, false));
      return copy_engine_.issue(wave, op, now);
    case OpKind::MbarrierUpdate: return update_mbarriers(wave, executed, start);
    case OpKind::MbarrierWait: return barriers_.wait_at_mbarrier(wave, now);
    default:
      if (executed.operation.opcode == isa::Opcode::ClusterWait) return barriers_.wait_in_cluster(wave);
      return barriers_.arrive_in_cluster(wave, std::max(start, load_store_.sent_to_cluster()));
  }
}

void AsyncUnits::commit_products(WaveTiming& wave, Instant now) {
  if (wave.wave->state == WaveState::AtBarrier) {
    wave.phase = WavePhase::AtBarrier;
    wave.held = Wait(kNever, Activity::Wgmma);
    return;
  }
  const std::span<WaveTiming> warpgroup =
      blocks_.waves_of(wave.block_slot)
          .subspan(wave.context.wave - wave.context.wave % isa::kWarpgroupWarps, isa::kWarpgroupWarps);
  MatrixUnit::close(warpgroup);
  for (WaveTiming& other : warpgroup) {
    if (&other == &wave) continue;
    other.phase = WavePhase::Running;
    other.held = Wait(std::max(now + Cycles(1), other.accounted), Activity::Wgmma);
    wake_(other);
  }
}

void AsyncUnits::update_mbarriers(WaveTiming& wave, const Op& executed, Instant at) {
  const AsyncEffects& effects = wave.wave->block->effects;
  for (const MbarrierUpdate& update : effects.updates) {
    const Landing landing = barriers_.begin(update, at);
    const std::uint64_t bytes = std::max<std::uint64_t>(effects.shared_bytes / effects.updates.size(), 1);
    const Instant arrives = barriers_.deliver(*update.block, at, divide_up<std::uint64_t>(bytes, arch_.sector_bytes));
    if (executed.operation.opcode == isa::Opcode::CopyArrive) {
      load_store_.follow_copies(wave, landing, at);
    } else {
      landing.land(arrives);
    }
  }
}

}  // namespace gpusim::sim
