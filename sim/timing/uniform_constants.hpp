// The constants that a SIMD's instructions take as operands, in a vendor's machine code. A miss stalls the wave.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

class UniformConstants {
 public:
  explicit UniformConstants(const ConstantCacheConfig& config)
      : fixed_{.capacity = static_cast<std::size_t>(std::max(1, config.bytes / config.line_bytes))},
        miss_latency_(config.miss_latency),
        miss_time_(Ticks::whole(config.uniform_miss_interval)) {}

  // Both return when the line is there. Its address is in the instruction, or in a uniform register.
  Instant read_fixed(LineId line, Instant now) { return read(fixed_, line, now); }
  Instant read_indexed(LineId line, Instant now) { return read(indexed_, line, now); }

 private:
  struct Line {
    LineId id;
    Instant arrives;
  };
  // A line replaces the oldest one when it arrives, so those on their way take no room.
  struct Lines {
    std::size_t capacity;
    std::vector<Line> by_arrival;
  };

  Instant read(Lines& cache, LineId id, Instant now) {
    std::vector<Line>& lines = cache.by_arrival;
    while (lines.size() > cache.capacity && lines[cache.capacity].arrives <= now) lines.erase(lines.begin());
    if (const auto found = std::ranges::find(lines, id, &Line::id); found != lines.end()) return found->arrives;
    lines.push_back({id, link_.reserve(now, miss_time_) + miss_latency_});
    return lines.back().arrives;
  }

  Lines fixed_;
  Lines indexed_{.capacity = 1};  // even a small table misses on every line, in the constants_* probes
  Cycles miss_latency_;
  Ticks miss_time_;
  Port link_;
};

}  // namespace gpusim::sim
