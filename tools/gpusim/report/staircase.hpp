// The occupancy staircase, as the report page and the playground draw it.
#pragma once

#include "isa/target/occupancy.hpp"
#include "sim/analyse/record.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::report {

// The waves that each number of vector registers allows, with the rest of `usage` unchanged. It is `Staircase` in
// page/types.d.ts.
sim::Record staircase_record(const sim::Arch& arch, const isa::Usage& usage);

}  // namespace gpusim::report
