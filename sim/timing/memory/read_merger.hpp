// Finds the reads of a line that follow another so closely that L2 answers them together, as when blocks share a tile.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/timing/memory/cache.hpp"

namespace gpusim::sim {

class ReadMerger {
 public:
  explicit ReadMerger(Cycles window) : window_(window), recent_(window > Cycles(0) ? kEntries : 0) {}

  // Reads come in order of time. One that does not merge is noted, for later ones to merge with.
  bool merges(Instant at, const LineAccess& access, std::uint32_t partition) {
    if (recent_.empty() || access.is_local) return false;
    CacheLine& first = recent_[index_of(access.line, partition)];
    const Cycles since((cycle_number(at) - first.state.stamp()) & LineState::kStampMask);
    if (first.id == access.line && since < window_ && (access.sectors & ~first.state.valid()) == 0) return true;
    first = {access.line, {cycle_number(at), access.sectors}};
    return false;
  }

  void prefetch(LineId line, std::uint32_t partition) const {
    if (!recent_.empty()) prefetch_host(&recent_[index_of(line, partition)]);
  }

 private:
  // Several times the lines that a GPU reads in one window, so that few are forgotten early.
  static constexpr std::uint32_t kEntries = 1 << 14;

  // Neighbouring lines have neighbouring entries, which spares the host's cache.
  static std::uint32_t index_of(LineId line, std::uint32_t partition) {
    constexpr std::uint32_t kRun = kHostLineBytes / sizeof(CacheLine);
    return random_hash(line / kRun + partition * kEntries, kEntries / kRun) * kRun + line % kRun;
  }

  Cycles window_;
  std::vector<CacheLine> recent_;
};

}  // namespace gpusim::sim
