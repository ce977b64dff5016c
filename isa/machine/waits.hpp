// Explicit waits for loads, on machines that count pending accesses instead of keeping a scoreboard.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Waits for each load before its registers are read or written again. Needs all registers assigned.
void insert_waits(Function& function, const Traits& traits);

}  // namespace gpusim::isa
