// DRAM channels: bandwidth, refresh, row activation, and writes drained in batches; and the TLB.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// `total` units serve a whole GPU. A `share` of it gets fewer of them, each about as fast as a real one.
struct UnitShare {
  std::uint32_t count;
  // The factor on each unit's service times that makes up for rounding the count.
  double slowdown;

  UnitShare(int total, double share)
      : count(static_cast<std::uint32_t>(std::max(1L, std::lround(total * share)))),
        slowdown(count / (total * share)) {}
};

// Requests come in the order of their times. Each returns what it waited on top of the unloaded latency.
class Dram {
 public:
  Dram(const Arch& arch, double share);

  Cycles read(Instant at, LineId line, int sectors);
  Cycles write(Instant at, LineId line, int sectors);

  // What a read would wait, without making one.
  Cycles backlog(Instant at, LineId line) { return std::max(at, channel_at(at, line).bus.free_at()) - at; }

  // What translating the line's address adds.
  Cycles translate(LineId line);

 private:
  struct Channel {
    Port bus;
    Port activations;
    bool has_read = false;  // since its last batch of writes
    Instant next_refresh = kNever;
    int batched_bytes = 0;
    Ticks batched_work;
  };

  // The line's channel, with every refresh that is due reserved on its bus.
  Channel& channel_at(Instant at, LineId line);
  Instant open_row(Channel& channel, Instant at, LineId line);

  DramConfig config_;
  int sector_bytes_;
  int channel_shift_;  // these three from a line
  int row_shift_;
  int page_shift_;
  Ticks sector_time_;
  Ticks request_time_;
  Ticks turnaround_;
  Ticks activate_time_;
  std::vector<Channel> channels_;
  std::vector<LineId> open_rows_;  // both direct-mapped
  std::vector<LineId> translated_pages_;
};

}  // namespace gpusim::sim
