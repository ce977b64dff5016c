// Follows the dependence counters through straight code.
#pragma once

#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::sass {

// A unit that answers in order needs a counter only on the last of a run of loads, which then covers the others. This
// gives them that counter.
void extend_counters(Listing& listing);

// Sets Imported::unwaited where a register is read while its counter has certainly not been waited for.
void find_unwaited_reads(Listing& listing);

}  // namespace gpusim::isa::sass
