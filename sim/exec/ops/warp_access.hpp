// Accesses whose lanes all go to one region, which are checked and described for a whole warp at once.
#pragma once

#include "sim/exec/addressing.hpp"
#include "sim/exec/host_cache.hpp"
#include "sim/exec/ops/row_moves.hpp"

namespace gpusim::sim {

// A whole warp's loop has no bits to find.
template <class Action>
void for_each_lane_of_warp(Word mask, const Action& action) {
  if (mask != kWholeWarp) return for_each_lane(mask, action);
#pragma GCC unroll 8
  for (int lane = 0; lane < kWarpLanes; ++lane) action(lane);
}

// Where the lanes of one half go, when all go to one region.
struct WarpPlace {
  Row offsets;         // from `lowest`; idle lanes repeat the first active one's
  std::uint8_t* host;  // of `lowest`
  std::uint64_t lowest;
  isa::Space space;
  AddressPattern pattern;
};

// False where only the slow way will do, which includes every fault.
template <HostSimd Simd>
bool place_warp(WarpPlace& place, const Op& op, const Wave& wave, isa::Space space, int half, std::uint32_t mask,
                std::uint32_t bytes) {
  const bool wide = has_wide_addresses(space);
  const std::uint32_t* lows = wave.row(op.sources[0], half);
  const std::uint64_t high = wide ? std::uint64_t{lows[kWarpLanes + std::countr_zero(mask)]} << 32 : 0;
  const isa::Space actual = locate(space, (high | lows[std::countr_zero(mask)]) + op.offset).space;
  // In local memory a lane's words do not adjoin.
  const std::uint32_t alignment =
      std::max(alignment_of(op, actual, bytes), actual == isa::Space::Local ? std::min(bytes, kWordBytes) : 1);
  const LaneAddresses lanes = {.lows = lows,
                               .highs = wide ? lows + kWarpLanes : nullptr,
                               .wrapping_offset = wide ? 0 : static_cast<Word>(op.offset),
                               .mask = mask,
                               .bytes = bytes,
                               .alignment = alignment};
  LaneSpread spread;
  if (op.sources[0].area == Area::Constants) {
    spread = {lows[0] + lanes.wrapping_offset, lows[0] + lanes.wrapping_offset, AddressPattern::Uniform};
    fill_row(place.offsets.lanes.data(), 0, kWholeWarp);
  } else if (!RowMoves<Simd>::survey(spread, place.offsets, lanes)) {
    return false;
  }
  const auto [least, most, pattern] = spread;
  const Location at = locate(space, wide ? (high | least) + op.offset : least);
  const Region region = region_at(op, wave, at);
  if ((at.address & (alignment - 1)) != 0 || !region.holds(at.address, std::uint64_t{most - least} + bytes))
    return false;

  const std::uint64_t start = at.address - region.first;
  place.host = region.host == nullptr ? nullptr : region.host + start;
  place.lowest = at.address;
  place.space = at.space;
  place.pattern = pattern;
  if (region.pages != nullptr && region.pages->needs_touch()) {
    if (most - least <= Pages::kPageBytes - bytes) {
      region.pages->touch(start);
      region.pages->touch(start + (most - least) + bytes - 1);
    } else {
      // Lanes so far apart mostly miss the host's caches, and can do so together while their pages are looked up.
#pragma GCC unroll 8
      for (const std::uint32_t offset : place.offsets.lanes) prefetch_host(place.host + offset);
      region.pages->touch_each(start, place.offsets.lanes);
      if (may_be_unaligned(op)) region.pages->touch_each(start + bytes - 1, place.offsets.lanes);
    }
  }
  return true;
}

inline void set_addresses(MemoryAccess& access, int half, const WarpPlace& place) {
  std::uint64_t* addresses = &access.addresses[half * kWarpLanes];
  const std::uint64_t lowest = place.lowest;
  for (int lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = lowest + place.offsets.lanes[lane];
}

// As the lanes of its first half lie.
inline void describe(MemoryAccess& access, const WarpPlace& place, LaneMask lanes, std::uint32_t bytes) {
  access.space = place.space;
  access.bytes = bytes;
  access.lanes = lanes;
  access.pattern = place.pattern;
  access.is_in_one_buffer = true;
  access.base =
      place.lowest - (place.pattern == AddressPattern::Contiguous ? std::uint64_t{bytes} * std::countr_zero(lanes) : 0);
}

template <HostSimd Simd, class Action>
bool access_by_halves(const Op& op, Wave& wave, LaneMask lanes, isa::Space space, std::uint32_t bytes,
                      const Action& action) {
  std::array<WarpPlace, 2> places;
  bool placed = true;
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    placed = placed && place_warp<Simd>(places[half], op, wave, space, half, mask, bytes);
  });
  const bool has_both = half_of(lanes, 0) != 0;
  if (!placed || (has_both && places[0].space != places[1].space)) return false;

  MemoryAccess& access = wave.block->access;
  describe(access, places[has_both ? 0 : 1], lanes, bytes);
  access.is_in_one_buffer = !has_both;
  if (has_both && (places[1].pattern != places[0].pattern ||
                   places[1].lowest != access.address_of(kWarpLanes + std::countr_zero(half_of(lanes, 1))))) {
    access.pattern = AddressPattern::Scattered;
  }
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    if (access.pattern == AddressPattern::Scattered) set_addresses(access, half, places[half]);
    action(half, mask, places[half]);
  });
  return true;
}

// The fast way: calls `action(half, mask, WarpPlace)` for each half and describes the access, or does nothing and gives
// false. `bytes` is at most 16.
template <HostSimd Simd, class Action>
bool access_by_warp(const Op& op, Wave& wave, LaneMask lanes, isa::Space space, std::uint32_t bytes,
                    const Action& action) {
  if (half_of(lanes, 1) != 0) return access_by_halves<Simd>(op, wave, lanes, space, bytes, action);
  WarpPlace place;
  if (!place_warp<Simd>(place, op, wave, space, 0, half_of(lanes, 0), bytes)) return false;
  describe(wave.block->access, place, lanes, bytes);
  if (place.pattern == AddressPattern::Scattered) set_addresses(wave.block->access, 0, place);
  action(0, half_of(lanes, 0), place);
  return true;
}

}  // namespace gpusim::sim
