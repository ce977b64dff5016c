// Ways to order a region.
#pragma once

#include "isa/schedule/region.hpp"

namespace gpusim::isa {

// Each keeps to `base`, but moves an instruction as late, or as early, as it can go wherever that frees registers.
Order sink_to_uses(const Region& region, const Order& base);
Order raise_last_uses(const Region& region, const Order& base);

// Pulls loads ahead of their uses and fills the gaps in dependent chains, most urgent first. No place ends up with more
// registers live than `limits`, unless it has that many in `base` already.
Order hide_latency(const Region& region, const Order& base, const BankCounts& limits);

}  // namespace gpusim::isa
