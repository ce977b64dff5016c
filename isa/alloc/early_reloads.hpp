// Starts reloads ahead of their uses, as far as registers are free.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

void hoist_reloads(Function& function, const Stage& stage);

}  // namespace gpusim::isa
