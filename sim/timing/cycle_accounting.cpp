#include "sim/timing/cycle_accounting.hpp"

namespace gpusim::sim {

void CycleAccounting::charge(WaveTiming& wave, Activity activity, Instant until, bool waits_for_pipe) const {
  counters_.cycles_in(activity) += until - wave.accounted;
  if (observer_ != nullptr && until > wave.accounted) {
    const WavePlace place{sm_, wave.simd, wave.wave_slot, wave.context.block,
                          static_cast<std::uint16_t>(wave.context.wave)};
    observer_->on_wave({place, activity, code_.pc_of(*wave.op), wave.accounted, until, waits_for_pipe});
  }
  wave.accounted = until;
}

void CycleAccounting::report_block(std::uint64_t block, Instant from, Instant until) const {
  if (observer_ != nullptr) observer_->on_block({sm_, block, from, until});
}

}  // namespace gpusim::sim
