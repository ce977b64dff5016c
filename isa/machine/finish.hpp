// The last steps, on code whose registers are all assigned.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Drops empty blocks and turns branches so that each falls through to its second successor.
void lay_out_blocks(Function& function);

// Where dependencies are by wait counters: waits for each load before its registers are read or written again.
void insert_waits(Function& function, const Traits& traits);

// Starts a kernel that uses scratch with a scalar instruction for each register that addresses it.
void set_up_scratch(Function& kernel, const Traits& traits);

// Drops what only the passes needed.
void drop_compiler_notes(Function& function);

}  // namespace gpusim::isa
