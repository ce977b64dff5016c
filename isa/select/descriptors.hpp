// A wgmma reads its descriptors from one lane, so they and the arithmetic that only they need can be scalar.
#pragma once

#include <functional>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Whether the whole wave runs the instruction in that block, and it is a wgmma or the scalar unit can do its work.
using MayBeScalar = std::function<bool(const Instruction&, BlockId)>;

// Needs SSA form with banks. What such arithmetic takes from vector registers, it reads from the first lane.
void make_descriptors_scalar(Function& function, const MayBeScalar& may_be_scalar);

}  // namespace gpusim::isa
