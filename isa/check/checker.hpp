// Proof that allocated code computes what it was made from. It shares no analysis with the allocator: it follows one
// lane through the wave's graph and through the reference at once, parked or active, and tracks which registers, slots
// and values are known to be equal, and which registers a wgmma may have in flight.
#pragma once

#include <functional>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Numbers the instructions of a function that has just left SSA form, and gives a copy to check against.
Function make_reference(Function& function);

// Throws InternalError, naming the instruction and the value. A call destroys the first clobbers(call, bank) registers,
// and a function that is not a kernel must give back the vector registers past `caller_saved`.
void check_allocation(const Program& program, const Function& reference, const Function& allocated,
                      const std::function<int(const Instruction&, Bank)>& clobbers, int caller_saved);

}  // namespace gpusim::isa
