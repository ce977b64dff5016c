#include "sim/timing/memory/coalescer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "isa/support/rounding.hpp"
#include "sim/exec/lanes.hpp"

namespace gpusim::sim {
namespace {

bool is_one_run(LaneMask lanes) {
  const LaneMask run = lanes >> std::countr_zero(lanes);
  return (run & (run + 1)) == 0;
}

// Whether a lane may reach into a second sector, where lanes are collected one by one.
bool may_cross_sectors(const MemoryAccess& access) {
  if (access.pattern == AddressPattern::Uniform) return false;
  if (access.pattern == AddressPattern::Contiguous && is_one_run(access.lanes)) return false;
  if (access.pattern == AddressPattern::Contiguous)
    return access.base % access.bytes != 0 || !std::has_single_bit(access.bytes);
  std::uint64_t bits = 0;
  for_each_half(access.lanes, [&](int half, std::uint32_t) {
    for (int lane = 0; lane < kWarpLanes; ++lane) bits |= access.addresses[half * kWarpLanes + lane];
  });
  return (bits & (access.bytes - 1)) != 0 || !std::has_single_bit(access.bytes);
}

}  // namespace

class Coalescer::LineCollector {
 public:
  LineCollector(const Coalescer& shape, std::vector<LineAccess>& lines)
      : line_shift_(shape.line_shift_), sector_shift_(shape.sector_shift_), lines_(lines), first_(lines.size()) {}

  // For accesses that are aligned to their size, and so cross no sector.
  void add_lanes(std::span<const std::uint64_t, kMaxLanes> addresses, LaneMask lanes) {
    std::uint64_t current = addresses[std::countr_zero(lanes)];
    unsigned sectors = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      const std::uint64_t address = addresses[std::countr_zero(lanes)];
      if ((address ^ current) >> line_shift_ != 0) {
        merge(current, sectors);
        current = address;
        sectors = 0;
      }
      sectors |= 1U << sector_of(address);
    }
    merge(current, sectors);
  }

  void add_range(std::uint64_t first, std::uint64_t end) {
    while (first < end) {
      const std::uint64_t last = std::min(end - 1, first | ((std::uint64_t{1} << line_shift_) - 1));
      merge(first, (2U << sector_of(last)) - (1U << sector_of(first)));
      first = last + 1;
    }
  }

  // Lane l covers `bytes` from base + l * bytes.
  void add_contiguous(std::uint64_t base, std::uint64_t bytes, LaneMask lanes) {
    if (is_one_run(lanes)) {
      return add_range(base + bytes * std::countr_zero(lanes), base + bytes * std::bit_width(lanes));
    }
    std::array<std::uint64_t, kMaxLanes> addresses;
    for (int lane = 0; lane < kMaxLanes; ++lane) addresses[lane] = base + bytes * lane;
    add_lanes(addresses, lanes);
  }

 private:
  unsigned sector_of(std::uint64_t address) const { return (address & ((1U << line_shift_) - 1)) >> sector_shift_; }

  void merge(std::uint64_t address, unsigned sectors) {
    const LineId id = line_id(address, line_shift_);
    // A one-word Bloom filter spares most searches when every lane has a line of its own.
    const std::uint64_t bit = std::uint64_t{1} << ((id ^ id >> 6) & 63);
    if ((seen_ & bit) != 0) {
      for (std::size_t i = lines_.size(); i-- > first_;) {
        if (lines_[i].line != id) continue;
        lines_[i].sectors |= sectors;
        return;
      }
    }
    seen_ |= bit;
    lines_.push_back({id, static_cast<Sectors>(sectors)});
  }

  int line_shift_;
  int sector_shift_;
  std::vector<LineAccess>& lines_;
  std::size_t first_;
  std::uint64_t seen_ = 0;
};

Coalescer::Coalescer(int line_bytes, int sector_bytes, int wave_size)
    : line_shift_(std::countr_zero(static_cast<unsigned>(line_bytes))),
      sector_shift_(std::countr_zero(static_cast<unsigned>(sector_bytes))),
      wave_size_(wave_size) {}

void Coalescer::global(const MemoryAccess& access, std::vector<LineAccess>& lines) const {
  LineCollector collector(*this, lines);
  if (access.bytes > kWidestAlignment || may_cross_sectors(access)) {
    return for_each_lane(access.lanes, [&](int lane) {
      collector.add_range(access.address_of(lane), access.address_of(lane) + access.bytes);
    });
  }
  switch (access.pattern) {
    case AddressPattern::Uniform: return collector.add_range(access.base, access.base + access.bytes);
    case AddressPattern::Contiguous: return collector.add_contiguous(access.base, access.bytes, access.lanes);
    case AddressPattern::Scattered: return collector.add_lanes(access.addresses, access.lanes);
  }
}

void Coalescer::local(const MemoryAccess& access, std::uint64_t wave_base, std::vector<LineAccess>& lines) const {
  LineCollector collector(*this, lines);
  const auto row_of = [&](std::uint64_t offset) { return wave_base + offset / kWordBytes * kWordBytes * wave_size_; };
  for (std::uint64_t word = 0; word < access.bytes; word += kWordBytes) {
    if (access.pattern == AddressPattern::Uniform) {
      collector.add_contiguous(row_of(access.base + word), kWordBytes, access.lanes);
      continue;
    }
    std::array<std::uint64_t, kMaxLanes> addresses;
    for (int lane = 0; lane < wave_size_; ++lane) {
      addresses[lane] = row_of(static_cast<std::uint32_t>(access.address_of(lane)) + word) + kWordBytes * lane;
    }
    collector.add_lanes(addresses, access.lanes);
  }
}

void Coalescer::bulk(std::span<const GlobalRange> ranges, Direction direction, std::vector<LineAccess>& lines) const {
  const std::uint64_t within_line = (std::uint64_t{1} << line_shift_) - 1,
                      within_sector = (std::uint64_t{1} << sector_shift_) - 1;
  for (const GlobalRange& range : ranges) {
    const std::uint64_t end = range.address + range.bytes;
    for (std::uint64_t first = range.address; first < end; first = (first | within_line) + 1) {
      const std::uint64_t last = std::min(end - 1, first | within_line);
      const unsigned sectors =
          (2U << ((last & within_line) >> sector_shift_)) - (1U << ((first & within_line) >> sector_shift_));
      lines.push_back({.line = line_id(first, line_shift_),
                       .sectors = static_cast<Sectors>(sectors),
                       .is_partial = direction == Direction::Write && ((first | (last + 1)) & within_sector) != 0});
    }
  }
}

void Coalescer::describe_updates(const MemoryAccess& access, Direction direction, bool is_float,
                                 std::span<LineAccess> lines) const {
  const std::uint32_t bytes = std::popcount(access.lanes) * access.bytes;
  std::uint32_t covered = 0;
  for (const LineAccess& line : lines) covered += count_of(line.sectors) << sector_shift_;
  const bool is_uniform = access.pattern == AddressPattern::Uniform;
  for (LineAccess& line : lines) {
    line.is_partial = direction == Direction::Write && sector_shift_ < line_shift_ && bytes < covered;
    line.is_sparse = line.is_partial && 2 * bytes <= covered;
    // An atomic on a single word travels with its address.
    if (direction == Direction::Atomic) line.is_partial = count_of(line.sectors) > 1 || 2 * bytes > covered;
    // Compilers turn an integer atomic on one address into a reduction across the wave and a single update.
    if (direction == Direction::Atomic && (is_float || !is_uniform))
      line.repeats = static_cast<std::uint16_t>(divide_up(bytes, is_uniform ? access.bytes : covered));
  }
}

void Coalescer::texture(const MemoryAccess& access, std::vector<LineAccess>& lines) const {
  LineCollector collector(*this, lines);
  for (std::uint32_t texel = 0; texel < access.texel_count; ++texel) {
    collector.add_lanes(access.texels[texel], access.lanes);
  }
}

}  // namespace gpusim::sim
