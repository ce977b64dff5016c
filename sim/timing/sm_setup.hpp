// What the SMs of a run have in common.
#pragma once

#include "sim/config/arch.hpp"
#include "sim/exec/execution.hpp"
#include "sim/timing/memory/followers.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/observer.hpp"
#include "sim/timing/scheduling_policy.hpp"
#include "sim/timing/sm_network.hpp"
#include "sim/timing/timed_code.hpp"
#include "sim/timing/wave_scheduler.hpp"

namespace gpusim::sim {

struct SmSetup {
  const Arch& arch;
  Execution& execution;
  const TimedCode& code;
  const Priorities& priorities;
  const SchedulerFactory& scheduler;  // if a user has supplied one, which overrules the priorities
  int blocks_per_sm;
  int l1_bytes;
  const GridSharing& sharing;
  Observer* observer;
  SmNetwork* network;    // if the launch has clusters
  Followers* followers;  // if it is a sample that has some
};

}  // namespace gpusim::sim
