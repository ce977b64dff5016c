// The last touches to allocated code.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Drops what only the passes needed, and completes each instruction's counts of live registers.
void drop_compiler_notes(Function& function);

// Starts a kernel that uses scratch with a scalar instruction for each register that addresses it.
void set_up_scratch(Function& kernel, const Traits& traits);

}  // namespace gpusim::isa
