// Times an SM's bulk and tensor copies. They run in order, past L1, and land on mbarriers or in their wave's groups.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "sim/timing/barrier_unit.hpp"
#include "sim/timing/memory/l2_link.hpp"

namespace gpusim::sim {

class CopyEngine {
 public:
  CopyEngine(const Arch& arch, BarrierUnit& barriers);

  // Times the copies that the wave has just started, whose lines are those of its burst.
  void issue(WaveTiming& wave, const TimedOp& op, Instant now);
  // Lands the copies that L2 has answered, and calls `then` with each one's wave.
  void collect_answers(const std::function<void(WaveTiming&)>& then);

  L2Link& link() { return link_; }
  const L2Link& link() const { return link_; }

 private:
  struct PendingCopy {
    Completion completion;
    WaveTiming* wave;
    std::size_t landings;  // how many of `landings_` are its own
  };

  void land(const PendingCopy& copy);

  const Arch& arch_;
  BarrierUnit& barriers_;
  L2Link link_;
  Port engine_;
  // Both in order, as L2 answers.
  std::deque<PendingCopy> pending_;
  std::deque<Landing> landings_;
};

}  // namespace gpusim::sim
