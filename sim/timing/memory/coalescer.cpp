#include "sim/timing/memory/coalescer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "isa/support/rounding.hpp"
#include "sim/exec/host_simd.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/short_vectors.hpp"
#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {
namespace {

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
  explicit LineCollector(Coalescer& owner)
      : line_shift_(owner.line_shift_),
        sector_shift_(owner.sector_shift_),
        owner_(owner),
        first_number_(owner.collected_) {}

  // Lane l is at `address_of(l)`. For accesses that are aligned to their size, and so cross no sector.
  template <class Address>
  void add_lanes(LaneMask lanes, const Address& address_of) {
    for_each_half(lanes, [&](int half, std::uint32_t mask) {
      alignas(64) std::array<std::uint32_t, kWarpLanes> ids, sectors;
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const std::uint64_t address = address_of(half * kWarpLanes + lane);
        ids[lane] = line_id(address, line_shift_);
        sectors[lane] = sector_of(address);
      }
      // A lane in the same sector as the one before it adds nothing.
      const auto same_as_next = [](const std::array<std::uint32_t, kWarpLanes>& words, std::uint32_t i) {
        const WordVector own = four_words(&words[i]);
        return own == __builtin_shufflevector(own, four_words(&words[(i + 4) % kWarpLanes]), 1, 2, 3, 4);
      };
      const std::uint32_t repeated =
          bits_where<kWarpLanes>([&](std::uint32_t i) { return same_as_next(ids, i) & same_as_next(sectors, i); });
      for_each_lane(mask & ~((repeated & mask) << 1), [&](int lane) { merge(ids[lane], 1U << sectors[lane]); });
    });
  }

  void add_range(std::uint64_t first, std::uint64_t end) {
    while (first < end) {
      const std::uint64_t last = std::min(end - 1, first | ((std::uint64_t{1} << line_shift_) - 1));
      merge(line_id(first, line_shift_), (2U << sector_of(last)) - (1U << sector_of(first)));
      first = last + 1;
    }
  }

  // Lane l covers `bytes` from base + l * bytes.
  void add_contiguous(std::uint64_t base, std::uint32_t bytes, LaneMask lanes) {
    if (is_one_run(lanes))
      return add_range(base + bytes * std::countr_zero(lanes), base + bytes * std::bit_width(lanes));
    add_lanes(lanes, [&](std::uint32_t lane) { return base + bytes * lane; });
  }

  // Gives the number of sectors.
  std::uint32_t append_to(std::vector<LineAccess>& lines) const {
    owner_.collected_ += count_;
    std::uint32_t sectors = 0;
    for (std::uint32_t i = 0; i < count_; ++i) {
      LineAccess& line = lines.emplace_back();
      line.line = owner_.ids_[i];
      line.sectors = static_cast<Sectors>(owner_.sectors_[i]);
      sectors += count_of(line.sectors);
    }
    return sectors;
  }

 private:
  unsigned sector_of(std::uint64_t address) const {
    return (static_cast<std::uint32_t>(address) & ((1U << line_shift_) - 1)) >> sector_shift_;
  }

  void merge(LineId id, unsigned sectors) {
    std::uint32_t& number = owner_.numbers_[even_hash(id, owner_.numbers_.size())];
    if (std::uint32_t index = number - first_number_; index < count_) {
      if (owner_.ids_[index] != id) [[unlikely]]
        index = std::find(owner_.ids_.begin(), owner_.ids_.begin() + count_, id) - owner_.ids_.begin();
      if (index < count_) {
        owner_.sectors_[index] |= sectors;
        return;
      }
    }
    number = first_number_ + count_;
    owner_.ids_[count_] = id;
    owner_.sectors_[count_++] = sectors;
  }

  int line_shift_;
  int sector_shift_;
  Coalescer& owner_;
  std::uint32_t first_number_;
  std::uint32_t count_ = 0;
};

Coalescer::Coalescer(int line_bytes, int sector_bytes, int wave_size)
    : global_(version_for<of_global>(best_host_simd())),
      local_(version_for<of_local>(best_host_simd())),
      texture_(version_for<of_texture>(best_host_simd())),
      line_shift_(std::countr_zero(static_cast<unsigned>(line_bytes))),
      sector_shift_(std::countr_zero(static_cast<unsigned>(sector_bytes))),
      wave_size_(wave_size) {}

std::uint32_t Coalescer::of_global(Coalescer& self, const MemoryAccess& access, std::vector<LineAccess>& lines) {
  LineCollector collector(self);
  if (access.bytes > kWidestAlignment || may_cross_sectors(access)) [[unlikely]] {
    for_each_lane(access.lanes, [&](int lane) {
      collector.add_range(access.address_of(lane), access.address_of(lane) + access.bytes);
    });
  } else if (access.pattern == AddressPattern::Scattered) {
    collector.add_lanes(access.lanes, [&](int lane) { return access.addresses[lane]; });
  } else {
    collector.add_contiguous(access.base, access.bytes, access.pattern == AddressPattern::Uniform ? 1 : access.lanes);
  }
  return collector.append_to(lines);
}

std::uint32_t Coalescer::of_local(Coalescer& self, const MemoryAccess& access, std::uint64_t wave_base,
                                  std::vector<LineAccess>& lines) {
  LineCollector collector(self);
  const std::uint64_t wave_size = self.wave_size_;
  const auto row_of = [&](std::uint64_t offset) {
    return wave_base + (static_cast<std::uint32_t>(offset) & -kWordBytes) * wave_size;
  };
  for (std::uint32_t word = 0; word < access.bytes; word += kWordBytes) {
    if (access.pattern == AddressPattern::Uniform) {
      collector.add_contiguous(row_of(access.base + word), kWordBytes, access.lanes);
    } else if (access.pattern == AddressPattern::Scattered) {
      collector.add_lanes(
          access.lanes, [&](std::uint32_t lane) { return row_of(access.addresses[lane] + word) + kWordBytes * lane; });
    } else {
      collector.add_lanes(access.lanes, [&](std::uint32_t lane) {
        return row_of(access.base + access.bytes * lane + word) + kWordBytes * lane;
      });
    }
  }
  return collector.append_to(lines);
}

std::uint32_t Coalescer::of_texture(Coalescer& self, const MemoryAccess& access, std::vector<LineAccess>& lines) {
  LineCollector collector(self);
  for (const auto& texels : std::span(access.texels).first(access.texel_count))
    collector.add_lanes(access.lanes, [&](int lane) { return texels[lane]; });
  return collector.append_to(lines);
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

}  // namespace gpusim::sim
