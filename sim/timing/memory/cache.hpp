// The tags of a set-associative, sectored cache that replaces the least recently used line.
#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/timing/memory/host_cache.hpp"
#include "sim/timing/memory/line_hash.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// Eight bytes, since the tags of a whole GPU must stay in the host's caches.
struct CacheLine {
  static constexpr int kStampBits = 24;
  static constexpr std::uint32_t kStampMask = (1U << kStampBits) - 1;

  LineId id = 0;
  // Finds the line's last fill: the low bits of its arrival time in L2, and of its request's number in L1.
  std::uint32_t stamp : kStampBits = 0;
  std::uint32_t valid : kMostSectors = 0;
  std::uint32_t dirty : kMostSectors = 0;
};

class Cache {
 public:
  // Holds at least one line.
  Cache(std::int64_t lines, int ways)
      : ways_(static_cast<std::uint32_t>(std::clamp<std::int64_t>(lines, 1, ways))),
        sets_(static_cast<std::uint32_t>(std::max<std::int64_t>(lines / ways_, 1))),
        lines_(std::size_t{sets_} * ways_) {}

  // The set that a line belongs to, most recently used first.
  std::span<CacheLine> set_of(LineId id) { return {&lines_[std::size_t{even_hash(id, sets_)} * ways_], ways_}; }

  // Makes the line the most recent of its set. If it was absent it has no valid sector, and `victim` was evicted.
  CacheLine& touch(LineId id, CacheLine& victim) {
    const std::span<CacheLine> set = set_of(id);
    CacheLine moved = set[0];
    for (std::size_t way = 1; moved.id != id && way < set.size(); ++way) std::swap(moved, set[way]);
    victim = moved.id == id ? CacheLine{} : std::exchange(moved, CacheLine{.id = id});
    return set[0] = moved;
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
  std::vector<CacheLine, boost::alignment::aligned_allocator<CacheLine, kHostLineBytes>> lines_;
};

}  // namespace gpusim::sim
