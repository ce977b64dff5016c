// Finds the reads of a line that follow another so closely that L2 answers them together, as when blocks share a tile.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/timing/memory/line_hash.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

class ReadMerger {
 public:
  explicit ReadMerger(Cycles window) : window_(window), recent_(window > Cycles(0) ? kEntries : 0) {}

  // Reads come in order of time.
  bool merges(Instant at, const LineAccess& access, std::uint32_t partition) {
    if (recent_.empty() || access.is_local) return false;
    Entry& entry = recent_[random_hash(access.line + partition * kEntries, kEntries)];
    if (entry.line == access.line && at < entry.until && (access.sectors & ~entry.sectors) == 0) return true;
    entry = {at + window_, access.line, access.sectors};
    return false;
  }

 private:
  // Several times the lines that a GPU reads in one window, so that few are forgotten early.
  static constexpr std::uint32_t kEntries = 1 << 15;

  struct Entry {
    Instant until = kStart;
    LineId line = 0;
    Sectors sectors = 0;
  };

  Cycles window_;
  std::vector<Entry> recent_;
};

}  // namespace gpusim::sim
