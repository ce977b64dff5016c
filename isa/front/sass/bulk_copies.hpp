// The copy engine's instructions: bulk and tensor copies.
#pragma once

#include "isa/front/sass/translation.hpp"
#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::sass {

Rules bulk_copy_rules();

// The code waits for its stores through the dependence counter that UTMACMDFLUSH raises. This gives each wait for
// such a counter a bulk_wait step.
void add_bulk_waits(Listing& listing);

}  // namespace gpusim::isa::sass
