// Users' policies, behind the interfaces that the simulator and the allocator call.
#pragma once

#include <gpusim/gpusim.hpp>

#include "isa/options/spill_policy.hpp"
#include "sim/timing/scheduling_policy.hpp"

namespace gpusim::api {

// Its copies take turns to call `factory`, so that need not be safe for threads.
sim::SchedulerFactory adapt_scheduler(SchedulerFactory factory);

// It refers to `policy`, and throws Error for a choice that is out of range.
isa::SpillPolicy adapt_spill_policy(const SpillPolicy& policy);

}  // namespace gpusim::api
