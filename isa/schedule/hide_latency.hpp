// List scheduling for latency, within a limit on registers.
#pragma once

#include "isa/schedule/region.hpp"

namespace gpusim::isa {

// Pulls loads ahead of their uses and fills the gaps in dependent chains, most urgent first. No position ends up with
// more registers live than `limits`, unless it has that many in `base` already.
Order hide_latency(const Region& region, const Order& base, const BankCounts& limits);

}  // namespace gpusim::isa
