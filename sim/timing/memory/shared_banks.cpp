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
  int phases = 0;
  for (int first = 0; first < kMaxLanes && lanes >> first != 0; first += phase_lanes) {
    phases += (lanes >> first & phase_mask(phase_lanes)) != 0 ? 1 : 0;
  }
  return phases;
}

// A pass serves one address in each bank, for all the lanes that want it; the other lanes are replayed.
int passes_with_broadcast(std::span<std::uint32_t> units, std::uint32_t bank_mask) {
  std::uint64_t taken = 0, clashes = 0;
  for (const std::uint32_t unit : units) {
    const std::uint64_t bank = std::uint64_t{1} << (unit & bank_mask);
    clashes |= taken & bank;
    taken |= bank;
  }
  if (clashes == 0) return units.empty() ? 0 : 1;
  std::array<std::uint32_t, kMostBanks> served;
  int passes = 0;
  for (std::size_t left = units.size(); left > 0; ++passes) {
    for (std::size_t i = 0; i < left; ++i) served[units[i] & bank_mask] = units[i];
    std::size_t kept = 0;
    for (std::size_t i = 0; i < left; ++i) {
      const std::uint32_t unit = units[i];
      units[kept] = unit;
      kept += served[unit & bank_mask] != unit ? 1 : 0;
    }
    left = kept;
  }
  return passes;
}

int fullest_bank(std::span<const std::uint32_t> units, std::uint32_t bank_mask) {
  std::array<std::uint8_t, kMostBanks> counts{};
  std::uint8_t most = 0;
  for (const std::uint32_t unit : units) most = std::max(most, ++counts[unit & bank_mask]);
  return most;
}

bool pairs_agree(std::span<const std::uint32_t, kMaxLanes> addresses, int lanes, int distance) {
  std::uint32_t difference = 0;
  for (int lane = 0; lane < lanes; ++lane) difference |= addresses[lane] ^ addresses[lane ^ distance];
  return difference == 0;
}

int lanes_per_phase(const BankGeometry& geometry, bool merged) { return geometry.banks * (merged ? 2 : 1); }

}  // namespace

BankPasses bank_passes(const SharedTiming& shared, std::span<const std::uint32_t, kMaxLanes> addresses, LaneMask lanes,
                       std::uint32_t bytes, bool atomic) {
  const BankGeometry geometry(shared, bytes);
  const int width = lanes >> kWarpLanes != 0 ? kMaxLanes : kWarpLanes;
  const bool merged = shared.merges_pairs && std::cmp_greater(bytes, shared.bank_bytes) && !atomic &&
                      (pairs_agree(addresses, width, 1) || pairs_agree(addresses, width, 2));
  const int phase_lanes = lanes_per_phase(geometry, merged);
  BankPasses passes;
  std::array<std::uint32_t, kMaxLanes> units;
  for (int first = 0; first < width; first += phase_lanes) {
    std::size_t count = 0;
    for (LaneMask left = lanes >> first & phase_mask(phase_lanes); left != 0; left &= left - 1) {
      units[count++] = addresses[first + std::countr_zero(left)] >> geometry.unit_shift;
    }
    const std::span phase(units.data(), count);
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
  for (int lane = 0; lane < kMaxLanes; ++lane) addresses[lane] = static_cast<std::uint32_t>(access.address_of(lane));
  return bank_passes(shared, addresses, access.lanes, access.bytes, atomic);
}

BankPasses BankMemo::passes(const SharedTiming& shared, const MemoryAccess& access, bool atomic) {
  // Whether accesses narrower than a bank meet in one depends on where they start.
  if (access.pattern != AddressPattern::Scattered || std::cmp_less(access.bytes, shared.bank_bytes))
    return bank_passes(shared, access, atomic);
  const auto origin = static_cast<std::uint32_t>(access.addresses[std::countr_zero(access.lanes)]);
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
