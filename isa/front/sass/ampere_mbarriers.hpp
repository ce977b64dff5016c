// The mbarriers of sm_80 to sm_89, whose code makes, changes and polls the word with ordinary accesses. Only an arrival
// has an instruction of its own.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

// ATOMS.ARRIVE, and ARRIVES.LDGSTSBAR.
void arrive_on_ampere(Translation& in);
void arrive_after_copies_on_ampere(Translation& in);

// An LDS that the cubin marks as an mbarrier.test_wait.
void poll_on_ampere(Translation& in);

}  // namespace gpusim::isa::sass
