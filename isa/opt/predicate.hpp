// If-conversion.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Replaces each short two-way branch by both its sides: arithmetic runs in every lane, and accesses take a guard if the
// machine has guards. Needs SSA form.
void predicate_branches(Function& function, const Traits& traits, const CompilerHabits& habits);

}  // namespace gpusim::isa
