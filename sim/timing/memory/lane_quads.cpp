#include "sim/timing/memory/lane_quads.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

constexpr int kQuadLanes = 4, kGroupLanes = 16;
constexpr std::uint64_t kRowBytes = kGroupLanes * kWordBytes;

LaneMask lanes_from(LaneMask lanes, int first, int count) { return lanes & first_lanes(count) << first; }

// Words lie in four banks, and wider elements each in their own column of a row.
std::uint32_t fullest_bank_of_quad(const MemoryAccess& access, LaneMask quad) {
  const std::uint64_t unit_bytes = std::bit_ceil(std::max(access.bytes, kWordBytes));
  const std::uint64_t banks =
      unit_bytes == kWordBytes ? kQuadLanes : std::max<std::uint64_t>(kRowBytes / unit_bytes, 1);
  std::array<std::uint64_t, kQuadLanes> units{};
  auto end = units.begin();
  std::uint32_t fullest = 0;
  for_each_lane(quad, [&](int lane) {
    const std::uint64_t unit = access.address_of(lane) >> std::countr_zero(unit_bytes);
    if (std::find(units.begin(), end, unit) != end) return;
    *end++ = unit;
    const auto sharing =
        std::count_if(units.begin(), end, [&](std::uint64_t other) { return ((other ^ unit) & (banks - 1)) == 0; });
    fullest = std::max(fullest, static_cast<std::uint32_t>(sharing));
  });
  return fullest;
}

// Nothing if a quad is spread too wide.
std::optional<std::uint32_t> count_runs(const MemoryAccess& access, LaneMask group, int first) {
  std::array<std::uint64_t, kGroupLanes / kQuadLanes> starts{};
  auto end = starts.begin();
  for (int lane = first; lane < first + kGroupLanes; lane += kQuadLanes) {
    std::uint64_t low = UINT64_MAX, high = 0;
    for_each_lane(lanes_from(group, lane, kQuadLanes), [&](int member) {
      low = std::min(low, access.address_of(member));
      high = std::max(high, access.address_of(member) + access.bytes);
    });
    if (high == 0) continue;
    if (high - low > std::uint64_t{kQuadLanes} * access.bytes) return std::nullopt;
    if (std::none_of(starts.begin(), end,
                     [&](std::uint64_t start) { return std::max(start, low) - std::min(start, low) < kRowBytes; }))
      *end++ = low;
  }
  return static_cast<std::uint32_t>(end - starts.begin());
}

}  // namespace

std::uint32_t quad_cycles(const MemoryAccess& access) {
  const bool is_narrow = access.bytes <= kWordBytes;
  const int lanes = std::bit_width(access.lanes);
  if (access.pattern != AddressPattern::Scattered) return divide_up(lanes, is_narrow ? kGroupLanes : kQuadLanes);
  std::uint32_t cycles = 0;
  for (int first = 0; first < lanes; first += kGroupLanes) {
    const LaneMask group = lanes_from(access.lanes, first, kGroupLanes);
    if (const std::optional<std::uint32_t> runs = is_narrow ? count_runs(access, group, first) : std::nullopt) {
      cycles += std::max(*runs, 1U);
      continue;
    }
    for (int lane = first; lane < std::min(first + kGroupLanes, lanes); lane += kQuadLanes)
      cycles += std::max(fullest_bank_of_quad(access, lanes_from(group, lane, kQuadLanes)), 1U);
  }
  return cycles;
}

}  // namespace gpusim::sim
