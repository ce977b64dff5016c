// The barrier objects that live in shared memory.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules mbarrier_rules();

// cp.async.mbarrier.arrive
void lower_copy_arrive(Lowering& in);

}  // namespace gpusim::isa::ptx
