// Barriers, fences, and the barrier objects that live in shared memory.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules synchronisation_rules();

// The arrival of cp.async.mbarrier.arrive, once its copies have been waited for.
void arrive_after_copies(Lowering& in);

}  // namespace gpusim::isa::ptx
