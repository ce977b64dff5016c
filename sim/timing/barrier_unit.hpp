// When one SM's mbarriers and cluster barriers open. The executor completes a phase as soon as everything that it needs
// has been started; this unit holds the waves that pass it until all of that has landed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "sim/exec/thread_block.hpp"
#include "sim/timing/resident_blocks.hpp"
#include "sim/timing/sm_network.hpp"

namespace gpusim::sim {

struct TimedMbarrier {
  struct Phases {
    Instant done = kStart;  // as far as is known
    std::uint32_t unanswered = 0;
  };
  Phases open;
  Phases completed;
  std::uint32_t phase = 0;           // the number of the open one
  std::vector<WaveTiming*> waiters;  // that have passed it, until `completed` has all its answers
};

// A copy or an arrival that is on its way to a phase.
struct Landing {
  BarrierUnit* unit = nullptr;
  TimedMbarrier* mbarrier = nullptr;
  std::uint32_t phase = 0;

  void land(Instant at) const;
};

class BarrierUnit {
 public:
  // `wake` tells a wave's scheduler that what holds it has changed.
  BarrierUnit(const SmSetup& setup, std::uint32_t sm, ResidentBlocks& blocks, std::function<void(WaveTiming&)> wake);
  // The network and the landings point at it.
  BarrierUnit(const BarrierUnit&) = delete;
  BarrierUnit& operator=(const BarrierUnit&) = delete;

  // For an update of a block on any SM. Each must land once.
  Landing begin(const MbarrierUpdate& update, Instant now);
  // When packets that leave now for a block's shared memory get there, on this SM or another.
  Instant deliver(const ThreadBlock& to, Instant now, std::uint64_t packets) const;

  // These follow the execution of the wave's instruction.
  void wait_at_mbarrier(WaveTiming& wave, Instant now);
  void arrive_in_cluster(const WaveTiming& wave, Instant at);
  void wait_in_cluster(WaveTiming& wave);

  bool is_late(std::uint32_t block_slot, std::uint32_t offset, Instant now) const;

 private:
  friend Landing;

  struct BlockBarriers {
    // By offset. A later block takes them over, since all their times are past by then.
    std::map<std::uint32_t, TimedMbarrier> mbarriers;
    Instant cluster_arrivals = kStart;  // the latest, with its latency
    Instant cluster_opened = kStart;
  };

  BarrierUnit& unit_of(const ThreadBlock& block) {
    return block.sm() == sm_ ? *this : network_->barriers_of(block.sm());
  }
  void hold_for_phases(WaveTiming& wave);
  void resume(WaveTiming& wave, Wait until);

  const Arch& arch_;
  SmNetwork* network_;
  std::uint32_t sm_;
  ResidentBlocks& blocks_;
  std::function<void(WaveTiming&)> wake_;
  std::vector<BlockBarriers> slots_;
  std::vector<std::vector<TimedMbarrier*>> passed_;  // by wave slot: what its last wait has yet to hear from
};

}  // namespace gpusim::sim
