// What the SMs of a run have in common.
#pragma once

#include "sim/config/arch.hpp"
#include "sim/exec/execution.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/memory/host_cache.hpp"
#include "sim/timing/observer.hpp"
#include "sim/timing/run_ahead.hpp"
#include "sim/timing/sm_network.hpp"
#include "sim/timing/timed_code.hpp"
#include "sim/timing/wave_scheduler.hpp"

namespace gpusim::sim {

// Read by every SM, and changed by none.
struct SmSetup {
  const Arch& arch;
  const TimedCode& code;
  const Priorities& priorities;
  int blocks_per_sm;
  int l1_bytes;
  const GridSharing& sharing;
  Observer* observer;
  SmNetwork* network;  // if the launch has clusters; the one thing here that SMs change
};

// One host thread's state, which only the SMs that it advances change.
struct alignas(kHostLineBytes) SmWorker {
  SmWorker(const SmSetup& setup, Execution& its_device)
      : execution(its_device), run_ahead(setup.arch, setup.code, setup.sharing, counters) {}

  Execution& execution;
  Counters counters;
  RunAhead run_ahead;
};

}  // namespace gpusim::sim
