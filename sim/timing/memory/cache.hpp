// The tags of a set-associative, sectored cache that replaces the least recently used line.
#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// Eight bytes, since the tags of a whole GPU must stay in the host's caches.
struct CacheLine {
  static constexpr int kStampBits = 24;
  static constexpr std::uint32_t kStampMask = (1U << kStampBits) - 1;

  LineId id = 0;
  // The low bits of whatever tells the cache's owner when the line's last fill arrives.
  std::uint32_t stamp : kStampBits = 0;
  std::uint32_t valid : kMostSectors = 0;
  std::uint32_t dirty : kMostSectors = 0;
};

// One of `count` places for a line, spread evenly over any run of neighbouring lines (Fibonacci hashing).
constexpr std::uint32_t spread(LineId line, std::uint32_t count) {
  return static_cast<std::uint32_t>(std::uint64_t{line * 0x9E37'79B1U} * count >> 32);
}

// One of `count` places for a line, as if drawn at random.
constexpr std::uint32_t scatter(LineId line, std::uint32_t count) {
  const std::uint32_t mixed = (line ^ line >> 15) * 0x85EB'CA6BU;
  return spread(mixed ^ mixed >> 13, count);
}

class Cache {
 public:
  // Holds at least one line.
  Cache(std::int64_t lines, int ways)
      : ways_(static_cast<std::uint32_t>(std::clamp<std::int64_t>(lines, 1, ways))),
        sets_(static_cast<std::uint32_t>(std::max<std::int64_t>(lines / ways_, 1))),
        lines_(std::size_t{sets_} * ways_) {}

  // The set that a line belongs to, most recently used first.
  std::span<CacheLine> set_of(LineId id) { return {&lines_[std::size_t{spread(id, sets_)} * ways_], ways_}; }

  // Makes the line the most recent of its set. If it was absent it has no valid sector, and `victim` is what left.
  CacheLine& touch(LineId id, CacheLine& victim) {
    const std::span<CacheLine> set = set_of(id);
    CacheLine carried = set[0];
    for (std::size_t way = 1; carried.id != id && way < set.size(); ++way) std::swap(carried, set[way]);
    victim = carried.id == id ? CacheLine{} : std::exchange(carried, CacheLine{.id = id});
    return set[0] = carried;
  }

  CacheLine& touch(LineId id) {
    CacheLine victim;
    return touch(id, victim);
  }

  void invalidate(LineId id, Sectors sectors) {
    for (CacheLine& line : set_of(id)) {
      if (line.id == id) line.valid &= ~sectors;
    }
  }

 private:
  std::uint32_t ways_;
  std::uint32_t sets_;
  std::vector<CacheLine, boost::alignment::aligned_allocator<CacheLine, 64>> lines_;
};

}  // namespace gpusim::sim
