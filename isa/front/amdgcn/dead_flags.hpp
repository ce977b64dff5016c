// Most instructions also set SCC or a carry that nothing reads.
#pragma once

#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::amdgcn {

// Drops the steps that compute only those. That saves time, and keeps their comparisons from telling blocks apart.
void drop_dead_flags(Listing& listing);

}  // namespace gpusim::isa::amdgcn
