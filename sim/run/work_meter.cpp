#include "sim/run/work_meter.hpp"

#include <utility>

namespace gpusim::sim {

WorkMeter::WorkMeter(const Arch& arch, const TimedCode& code, std::uint32_t waves_per_block)
    : code_(code),
      simds_(arch.target.simds),
      miss_latency_(arch.dram.latency),
      sector_cycles_(arch.sector_bytes * arch.sms / arch.dram_bytes_per_cycle()),
      clocks_(waves_per_block),
      ready_(std::size_t{waves_per_block} * code.scoreboard_size) {}

BlockWork WorkMeter::end_block() {
  const auto instructions = static_cast<double>(std::exchange(instructions_, 0));
  const auto sectors = static_cast<double>(std::exchange(missed_sectors_, 0));
  const BlockWork work{static_cast<float>(instructions), static_cast<float>(std::ranges::max(clocks_).real()),
                       static_cast<float>(std::exchange(simd_cycles_, {}).real() / simds_),
                       static_cast<float>(sectors * sector_cycles_ + instructions / simds_)};
  std::ranges::fill(clocks_, Cycles());
  std::ranges::fill(ready_, Cycles());
  last_arrival_ = {};
  return work;
}

}  // namespace gpusim::sim
