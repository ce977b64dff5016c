// The blocks that a sample leaves out still load L2 and DRAM. Each follows a timed neighbour, its leader: wave by wave,
// it replays its own traced requests at the leader's pace. So reuse, capacity and bandwidth are those of the whole
// launch.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/timing/memory/access_trace.hpp"
#include "sim/timing/memory/chip_memory.hpp"

namespace gpusim::sim {

// Consecutive blocks, of which one is timed.
struct Stratum {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t leader = 0;
};

class Followers {
 public:
  // The strata are in the grid's order. All must outlive it.
  Followers(const AccessTrace& trace, std::span<const Stratum> strata, int dies);

  // The Request::pace of a leader's next access.
  std::uint32_t pace_of(std::uint64_t block, std::uint32_t wave, bool is_local);

  // Both append to `messages`. A leader's request goes among those that its followers make with it.
  void accompany(Message leader, std::vector<Message>& messages);
  // A leader has retired, so its followers make the requests that they have left.
  void finish(std::uint64_t block, Instant at, std::uint32_t sm, std::vector<Message>& messages);

 private:
  struct LeadingWave {
    std::uint32_t traced_accesses = 0;
    std::uint32_t accesses = 0;
    std::uint32_t served = 0;  // the progress that its followers have reached
    bool merges = false;       // its last store left with an earlier one, as its followers' then do
  };

  // Where blocks are dealt to the dies, a leader has the caches of its own, whichever SM times it.
  std::uint32_t place_of(const Stratum& stratum, std::uint32_t sm) const {
    return dies_ > 1 ? static_cast<std::uint32_t>(stratum.leader % dies_) : sm;
  }
  std::size_t stratum_of(std::uint64_t block) const;
  std::span<WaveTraceReader> readers_of(std::size_t stratum);
  // Takes one wave of each follower from `first` to `end` up to `progress`.
  void advance(std::size_t leading_wave, std::uint64_t first, std::uint64_t end, std::uint32_t progress, Instant at,
               std::uint32_t sm, std::vector<Message>& messages);

  const AccessTrace& trace_;
  std::span<const Stratum> strata_;
  int dies_;
  // A pace is the index of a leading wave, and in these low bits the share of its accesses that it has made.
  int progress_bits_;
  std::uint32_t whole_;
  std::vector<LeadingWave> leading_;
  std::vector<std::vector<WaveTraceReader>> readers_;  // by stratum, while its leader runs; then by block and wave
  std::vector<LineAccess> lines_;
};

}  // namespace gpusim::sim
