// The waves that a launch really puts on an SM, which a small grid keeps under the occupancy limit.
#pragma once

#include <algorithm>
#include <cstdint>

#include "isa/support/rounding.hpp"
#include "sim/run/simulate.hpp"

namespace gpusim::report {

// On the fullest SM.
inline int resident_waves(const sim::Arch& arch, const isa::Occupancy& occupancy, std::uint64_t blocks) {
  const std::uint64_t dealt = divide_up<std::uint64_t>(blocks, arch.sms);
  return static_cast<int>(std::min<std::uint64_t>(dealt, occupancy.blocks_per_sm)) * occupancy.waves_per_block;
}

inline int resident_waves(const sim::Arch& arch, const sim::Result& result) {
  return resident_waves(arch, result.build.occupancy, result.timing.grid.count());
}

}  // namespace gpusim::report
