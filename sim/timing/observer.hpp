// What reports and traces can listen to. Listening never changes a cycle count.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/timing/wave_states.hpp"

namespace gpusim::sim {

struct WavePlace {
  std::uint32_t sm = 0;
  std::uint32_t simd = 0;
  std::uint32_t slot = 0;   // the wave slot on its SM, which later waves reuse
  std::uint64_t block = 0;  // in the grid, with x fastest
  std::uint32_t wave = 0;   // in its block
};

// One wave's spans follow each other without a gap, from its start to its end. Those of different waves are only
// roughly in order of time. Times leave out the fixed launch overhead.
struct WaveSpan {
  WavePlace place;
  Activity activity = Activity::Issue;
  std::uint32_t pc = 0;  // the instruction that issues or waits to, as an index into Code
  Instant from = kStart;
  Instant until = kStart;
  bool waits_for_pipe = false;  // and no longer for its operands
};

struct BlockSpan {
  std::uint32_t sm = 0;
  std::uint64_t block = 0;
  Instant from = kStart;
  Instant until = kStart;
};

class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_wave(const WaveSpan&) {}
  virtual void on_block(const BlockSpan&) {}
};

// Lets several observers hear one run.
class Observers final : public Observer {
 public:
  void add(Observer& observer) { all_.push_back(&observer); }
  // Null if nobody listens, which spares the run the work of making events.
  Observer* or_null() { return all_.empty() ? nullptr : this; }

  void on_wave(const WaveSpan& span) override {
    for (Observer* observer : all_) observer->on_wave(span);
  }
  void on_block(const BlockSpan& span) override {
    for (Observer* observer : all_) observer->on_block(span);
  }

 private:
  std::vector<Observer*> all_;
};

}  // namespace gpusim::sim
