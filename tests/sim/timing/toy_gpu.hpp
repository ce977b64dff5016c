// For tests of single units of `toy`. Its lines are one sector of 128 bytes. L2 answers in 100 cycles and DRAM in 400;
// the links and L2 move a line in 1 cycle, and DRAM in 2.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/config/load.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim::testing {

using Overrides = std::vector<std::string>;

inline Arch toy(const Overrides& overrides = {}) { return load_arch("toy", overrides); }

// With four sectors of 32 bytes to a line, each fetched alone.
inline Overrides sectored(Overrides overrides = {}) {
  overrides.insert(overrides.end(), {"sector_bytes=32", "dram.fetch_bytes=32"});
  return overrides;
}

inline Instant cycle(std::uint64_t number) { return Instant{number}; }

inline LineAccess line(LineId id, Sectors sectors = 1) { return {.line = id, .sectors = sectors}; }

// The first line above `after` that has a property, such as a set or a channel.
inline LineId line_where(const std::function<bool(LineId)>& holds, LineId after = 0) {
  LineId id = after + 1;
  while (!holds(id)) ++id;
  return id;
}

// Makes a request at the given time, on a unit that it has just set up, and returns how long the request waits.
using Probe = std::function<Cycles(Instant)>;

// One cycle early the request waits one cycle; on time, and one cycle late, it does not wait.
inline ::testing::AssertionResult waits_until(std::uint64_t on_time, const Probe& probe) {
  for (const std::uint64_t at : {on_time - 1, on_time, on_time + 1}) {
    const std::uint64_t waited = probe(cycle(at)).count();
    if (waited != (at < on_time ? 1 : 0)) return ::testing::AssertionFailure() << "at " << at << " it waits " << waited;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace gpusim::sim::testing
