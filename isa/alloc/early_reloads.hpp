// Starts reloads ahead of their uses, as far as registers are free.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// `pressure` must count temporaries.
void hoist_reloads(Function& function, const Stage& stage, Pressure pressure);

}  // namespace gpusim::isa
