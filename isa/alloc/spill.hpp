// Spilling: stores, reloads and rematerialization that bring register pressure down to the limit.
#pragma once

#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

// Predicates and AGPRs are spilled to new vector values, and other banks to spill slots, which have no address yet.
void spill(Function& function, const Stage& stage);

}  // namespace gpusim::isa
