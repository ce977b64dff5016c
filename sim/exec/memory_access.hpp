// What the last memory instruction touched, for the timing model.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "isa/ir/modifiers.hpp"

namespace gpusim::sim {

using LaneMask = std::uint64_t;
using isa::kWarpLanes;
inline constexpr int kMaxLanes = 64;
inline constexpr std::uint32_t kWordBytes = 4;
inline constexpr std::uint32_t kWidestAlignment = 16;
inline constexpr std::uint32_t kWholeWarp = ~0U;

// `count` is from 1 to kMaxLanes.
constexpr LaneMask first_lanes(int count) { return ~LaneMask{0} >> (kMaxLanes - count); }

constexpr int first_lane(LaneMask lanes) { return lanes == 0 ? 0 : std::countr_zero(lanes); }

template <class Action>
void for_each_lane(LaneMask lanes, const Action& action) {
  for (; lanes != 0; lanes &= lanes - 1) action(std::countr_zero(lanes));
}

enum class AddressPattern : std::uint8_t {
  Uniform,     // every lane is at `base`
  Contiguous,  // lane l is at base + l * bytes, whether or not lane 0 takes part
  Scattered,   // lane l is at addresses[l]
};

// Global addresses are the device's; shared, constant and parameter ones count from the start of their space; local
// ones, spills included, from the start of the thread's own stack.
struct MemoryAccess {
  // Where a generic access went. It stays Generic, with generic addresses, only if its lanes went to several spaces.
  isa::Space space = isa::Space::None;
  AddressPattern pattern = AddressPattern::Uniform;
  // For each lane. A shared spill is described by its first word; each further one lies 4 * threads higher.
  std::uint32_t bytes = 0;
  LaneMask lanes = 0;  // never empty; just lane 0 for a scalar load
  std::uint64_t base = 0;
  // Only if Scattered. In a 32-lane half that takes part, idle lanes repeat the address of a lane that is not idle.
  alignas(64) std::array<std::uint64_t, kMaxLanes> addresses{};

  // copy_async: the above is the global side, and this is where each lane writes. A lane that copies no bytes only
  // writes zeros; if all do, the above is a shared access.
  LaneMask shared_lanes = 0;
  std::array<std::uint32_t, kMaxLanes> shared_addresses{};

  // texture: each lane read `texel_count` texels of `bytes`, at global addresses in a tiled layout.
  std::uint32_t texel_count = 0;
  std::array<std::array<std::uint64_t, kMaxLanes>, 8> texels{};

  std::uint64_t address_of(int lane) const {
    if (pattern == AddressPattern::Scattered) return addresses[lane];
    return pattern == AddressPattern::Uniform ? base : base + std::uint64_t{bytes} * lane;
  }
};

// Calls `action(address, bytes)` once if the lanes' bytes adjoin, and otherwise for each lane.
template <class Action>
void for_each_range(const MemoryAccess& access, const Action& action) {
  if (access.pattern == AddressPattern::Uniform) return action(access.base, access.bytes);
  const int first = first_lane(access.lanes), count = std::popcount(access.lanes);
  if (access.pattern == AddressPattern::Contiguous && access.lanes >> first == first_lanes(count))
    return action(access.address_of(first), access.bytes * count);
  for_each_lane(access.lanes, [&](int lane) { action(access.address_of(lane), access.bytes); });
}

}  // namespace gpusim::sim
