#include "sim/exec/addressing.hpp"

namespace gpusim::sim {

Step finish_lane_by_lane(MemoryAccess& access, isa::Space space, std::uint32_t bytes, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const int first = std::countr_zero(lanes);
  const std::uint64_t first_address = access.addresses[first];
  const isa::Space first_space = locate(space, first_address).space;
  bool uniform = true, contiguous = true, one_space = true;
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t address = access.addresses[lane];
    uniform = uniform && address == first_address;
    contiguous = contiguous && address == first_address + std::uint64_t{bytes} * (lane - first);
    one_space = one_space && locate(space, address).space == first_space;
  });
  const std::uint64_t window = space == isa::Space::Generic && one_space ? isa::window_base(first_space) : 0;
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    std::uint64_t* addresses = &access.addresses[half * kWarpLanes];
    const std::uint64_t stand_in = addresses[std::countr_zero(mask)];
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      addresses[lane] = ((mask >> lane & 1) != 0 ? addresses[lane] : stand_in) - window;
    }
  });
  access.space = one_space ? first_space : isa::Space::Generic;
  access.bytes = bytes;
  access.lanes = lanes;
  access.pattern = uniform      ? AddressPattern::Uniform
                   : contiguous ? AddressPattern::Contiguous
                                : AddressPattern::Scattered;
  access.base = access.addresses[first] - (uniform ? 0 : std::uint64_t{bytes} * first);
  return Step::Memory;
}

}  // namespace gpusim::sim
