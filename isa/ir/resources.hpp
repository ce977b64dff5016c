// The call graph, and the resources that follow from allocated code.
#pragma once

#include <cstdint>

#include "isa/ir/program.hpp"
#include "isa/support/flat_lists.hpp"

namespace gpusim::isa {

using CallGraph = FlatLists<std::uint32_t, std::uint32_t>;

// For each function, those that it may call. An indirect call may reach any function whose address is taken; in
// allocated code, where addresses are plain numbers, any that is not the kernel.
CallGraph call_graph(const Program& program);

// Fills in the function's register counts from its own code, without its callees.
void count_registers(Function& function);

// Fills in each function's register counts, stack_bytes and recursive, from its code and its frame_bytes.
void measure_resources(Program& program);

}  // namespace gpusim::isa
