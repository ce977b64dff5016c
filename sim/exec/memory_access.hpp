// What the last memory instruction touched, for the timing model.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "isa/ir/address_space.hpp"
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

constexpr bool is_one_run(LaneMask lanes) {
  const LaneMask run = lanes >> first_lane(lanes);
  return (run & (run + 1)) == 0;
}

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
  bool is_in_one_buffer = false;  // if this is known without looking at the addresses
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

// Calls `action(address, bytes)` for each run of lanes whose bytes adjoin.
template <class Action>
void for_each_range(const MemoryAccess& access, LaneMask lanes, const Action& action) {
  if (access.pattern == AddressPattern::Uniform) return action(access.base, access.bytes);
  const int first = first_lane(lanes);
  if (access.pattern == AddressPattern::Contiguous && is_one_run(lanes))
    return action(access.address_of(first), access.bytes * static_cast<std::uint32_t>(std::bit_width(lanes) - first));
  std::uint64_t start = access.address_of(first), end = start;
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t address = access.address_of(lane);
    if (address != end) {
      action(start, static_cast<std::uint32_t>(end - start));
      start = address;
    }
    end = address + access.bytes;
  });
  action(start, static_cast<std::uint32_t>(end - start));
}

// The same for the lanes of a global or generic access that go to global memory.
template <class Action>
void for_each_global_range(const MemoryAccess& access, const Action& action) {
  LaneMask lanes = access.lanes;
  if (access.space == isa::Space::Generic) {
    for_each_lane(lanes, [&](int lane) {
      if (isa::space_of_generic(access.address_of(lane)) != isa::Space::Global) lanes &= ~(LaneMask{1} << lane);
    });
  }
  if (lanes != 0) for_each_range(access, lanes, action);
}

// Whether all the lanes' addresses agree but for some low bits.
inline bool lies_within(const MemoryAccess& access, int low_bits) {
  const std::uint64_t first = access.address_of(first_lane(access.lanes));
  std::uint64_t differences = first ^ access.address_of(std::bit_width(access.lanes | 1) - 1);
  for (int half = 0; access.pattern == AddressPattern::Scattered && half < kMaxLanes; half += kWarpLanes) {
    if (static_cast<std::uint32_t>(access.lanes >> half) == 0) continue;
#pragma GCC unroll 8
    for (int lane = 0; lane < kWarpLanes; ++lane) differences |= first ^ access.addresses[half + lane];
  }
  return differences >> low_bits == 0;
}

}  // namespace gpusim::sim
