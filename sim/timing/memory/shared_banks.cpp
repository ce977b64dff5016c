#include "sim/timing/memory/shared_banks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace gpusim::sim {
namespace {

constexpr int kMostBanks = 64;

// An access wider than a bank spans neighbouring banks, which act as one wider bank.
struct BankGeometry {
  int unit_shift;
  int banks;

  BankGeometry(const SharedTiming& shared, std::uint32_t bytes)
      : unit_shift(std::countr_zero(std::bit_ceil(std::max<std::uint32_t>(bytes, shared.bank_bytes)))),
        banks(std::max(1, (shared.banks * shared.bank_bytes) >> unit_shift)) {}
};

LaneMask phase_mask(int lanes) { return first_lanes(std::min(lanes, kMaxLanes)); }

int count_phases(LaneMask lanes, int phase_lanes) {
  if (lanes == kWholeWarp) return std::max(1, kWarpLanes >> std::countr_zero(static_cast<unsigned>(phase_lanes)));
  int phases = 0;
  for (int first = 0; first < kMaxLanes && lanes >> first != 0; first += phase_lanes) {
    phases += (lanes >> first & phase_mask(phase_lanes)) != 0 ? 1 : 0;
  }
  return phases;
}

int fullest_bank(std::span<const std::uint32_t> units, std::uint32_t bank_mask) {
  std::array<std::uint8_t, kMostBanks> counts{};
  std::uint8_t most = 0;
  for (const std::uint32_t unit : units) most = std::max(most, ++counts[unit & bank_mask]);
  return most;
}

// A pass serves one address in each bank, for all the lanes that want it; the other lanes are replayed.
int passes_with_broadcast(std::span<std::uint32_t> units, std::uint32_t bank_mask) {
  // Of the lanes at one address, the last is counted. Only the entries that are written are read.
  std::array<std::uint8_t, 4096> last_lane;
  const auto entry = [&](std::uint32_t unit) -> std::uint8_t& { return last_lane[unit % last_lane.size()]; };
  for (std::size_t lane = 0; lane < units.size(); ++lane) entry(units[lane]) = static_cast<std::uint8_t>(lane);
  std::array<std::uint8_t, kMostBanks> counts{};
  std::uint32_t clashes = 0;
  for (std::size_t lane = 0; lane < units.size(); ++lane) {
    const std::size_t last = entry(units[lane]);
    clashes |= units[last] ^ units[lane];
    counts[units[lane] & bank_mask] += last == lane ? 1 : 0;
  }
  if (clashes != 0) {
    std::ranges::sort(units);
    return fullest_bank({units.begin(), std::unique(units.begin(), units.end())}, bank_mask);
  }
  std::uint8_t most = 0;
  for (const std::uint8_t count : counts) most = std::max(most, count);
  return most;
}

bool pairs_agree(std::span<const std::uint32_t, kMaxLanes> addresses, int lanes, int distance) {
  std::uint32_t difference = 0;
  for (int lane = 0; lane < lanes; ++lane) difference |= addresses[lane] ^ addresses[lane ^ distance];
  return difference == 0;
}

int lanes_per_phase(const BankGeometry& geometry, bool merged) { return geometry.banks * (merged ? 2 : 1); }

}  // namespace

[[gnu::noinline]] BankPasses bank_passes(const SharedTiming& shared,
                                         std::span<const std::uint32_t, kMaxLanes> addresses, LaneMask lanes,
                                         std::uint32_t bytes, bool atomic) {
  const BankGeometry geometry(shared, bytes);
  const int width = lanes >> kWarpLanes != 0 ? kMaxLanes : kWarpLanes;
  const bool merged = shared.merges_pairs && std::cmp_greater(bytes, shared.bank_bytes) && !atomic &&
                      (pairs_agree(addresses, width, 1) || pairs_agree(addresses, width, 2));
  const int phase_lanes = lanes_per_phase(geometry, merged);
  BankPasses passes;
  std::array<std::uint32_t, kMaxLanes> units;
  for (int lane = 0; lane < kMaxLanes; ++lane) units[lane] = addresses[lane] >> geometry.unit_shift;
  for (int first = 0; first < width; first += phase_lanes) {
    std::size_t count = 0;
    const LaneMask own = lanes >> first & phase_mask(phase_lanes);
    if (own == phase_mask(phase_lanes)) {
      count = std::min(phase_lanes, kMaxLanes);
    } else {
      for_each_lane(own, [&](int lane) { units[first + count++] = units[first + lane]; });
    }
    const std::span phase(units.data() + first, count);
    passes.taken += atomic ? fullest_bank(phase, geometry.banks - 1) : passes_with_broadcast(phase, geometry.banks - 1);
    passes.without_conflicts += count > 0 ? 1 : 0;
  }
  return passes;
}

BankPasses bank_passes(const SharedTiming& shared, const MemoryAccess& access, bool atomic) {
  if (access.pattern != AddressPattern::Scattered && !atomic) {
    const bool merged = shared.merges_pairs && access.pattern == AddressPattern::Uniform;
    const int phases = count_phases(access.lanes, lanes_per_phase(BankGeometry(shared, access.bytes), merged));
    return {phases, phases};
  }
  std::array<std::uint32_t, kMaxLanes> addresses;
  if (access.pattern == AddressPattern::Scattered) {
    std::ranges::copy(access.addresses, addresses.begin());
  } else {
    for (int lane = 0; lane < kMaxLanes; ++lane) addresses[lane] = static_cast<std::uint32_t>(access.address_of(lane));
  }
  return bank_passes(shared, addresses, access.lanes, access.bytes, atomic);
}

BankPasses BankMemo::passes(const SharedTiming& shared, const MemoryAccess& access, bool atomic) {
  if (access.pattern != AddressPattern::Scattered) return bank_passes(shared, access, atomic);
  // Which accesses meet in a bank also depends on where within one, or within their own width, they start.
  const std::uint32_t unit = 1U << BankGeometry(shared, access.bytes).unit_shift;
  const auto origin = static_cast<std::uint32_t>(access.addresses[std::countr_zero(access.lanes)]) & -unit;
  std::uint32_t change = 0;
  for (int first = 0; first < kMaxLanes; first += kWarpLanes) {
    if (static_cast<std::uint32_t>(access.lanes >> first) == 0) continue;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      const std::uint32_t distance = static_cast<std::uint32_t>(access.addresses[first + lane]) - origin;
      change |= distance ^ std::exchange(distances_[first + lane], distance);
    }
  }
  if (std::exchange(lanes_, access.lanes) != access.lanes || change != 0) passes_ = bank_passes(shared, access, atomic);
  return passes_;
}

}  // namespace gpusim::sim
