// What reports and traces can listen to. Listening never changes a cycle count.
#pragma once

#include <cstdint>

#include "sim/core/wave_states.hpp"

namespace gpusim::sim {

struct WavePlace {
  std::uint32_t sm = 0;
  std::uint32_t simd = 0;
  std::uint32_t slot = 0;   // on its SM; later waves reuse it
  std::uint64_t block = 0;  // in the grid, with x fastest
  std::uint32_t wave = 0;   // in its block
};

// One wave's spans follow each other without a gap, from its start to its end. Those of different waves are only
// roughly in order of time. Times leave out the fixed launch overhead.
struct WaveSpan {
  WavePlace place;
  Activity activity = Activity::Issue;
  std::uint32_t pc = 0;  // the instruction that issues or waits to, as an index into Code
  Cycle from = 0;
  Cycle until = 0;
};

struct BlockSpan {
  std::uint32_t sm = 0;
  std::uint64_t block = 0;
  Cycle from = 0;
  Cycle until = 0;
};

class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_wave(const WaveSpan&) {}
  virtual void on_block(const BlockSpan&) {}
};

}  // namespace gpusim::sim
