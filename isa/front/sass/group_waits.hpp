// Machine code waits for its groups of copies through the dependence counter that their commit raises.
#pragma once

#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::sass {

// Gives each wait for such a counter a copy_wait or a bulk_wait step, so that the executor knows what has landed.
void add_group_waits(Listing& listing);

}  // namespace gpusim::isa::sass
