// The units of an SM that work beside its waves, and the instructions that start them or wait for them.
#pragma once

#include <functional>

#include "sim/timing/barrier_unit.hpp"
#include "sim/timing/copy_engine.hpp"
#include "sim/timing/load_store_unit.hpp"
#include "sim/timing/matrix_unit.hpp"

namespace gpusim::sim {

class AsyncUnits {
 public:
  // `wake` tells a wave's scheduler that what holds it has changed.
  AsyncUnits(const SmSetup& setup, std::uint32_t sm, Pipes& pipes, ResidentBlocks& blocks, LoadStoreUnit& load_store,
             const std::function<void(WaveTiming&)>& wake);

  // `step` is what the instruction led to, if it runs alone.
  void issue(WaveTiming& wave, const TimedOp& op, Instant now, Step step);
  // Its cluster's barrier may have been waiting for this wave alone.
  void end_wave(const WaveTiming& wave, Instant now) {
    if (wave.wave->block->cluster().has_opened()) barriers_.arrive_in_cluster(wave, now);
  }

  Instant earliest_input() const { return copy_engine_.link().earliest_input(); }
  CopyEngine& copy_engine() { return copy_engine_; }
  const BarrierUnit& barriers() const { return barriers_; }

 private:
  void commit_products(WaveTiming& wave, Instant now);
  void update_mbarriers(WaveTiming& wave, const Op& executed, Instant at);

  const Arch& arch_;
  const TimedCode& code_;
  Followers* followers_;
  Pipes& pipes_;
  ResidentBlocks& blocks_;
  LoadStoreUnit& load_store_;
  std::function<void(WaveTiming&)> wake_;
  BarrierUnit barriers_;
  CopyEngine copy_engine_;
  MatrixUnit matrix_;
};

}  // namespace gpusim::sim
