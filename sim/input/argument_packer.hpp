// A launch's arguments as the bytes of its kernel's parameters, and the buffers that they name.
#pragma once

#include <span>
#include <vector>

#include "sim/input/launch_plan.hpp"

namespace gpusim::sim {

// The fields of a struct are the arguments in a row whose names agree up to a dot.
std::vector<std::span<const isa::DataSpec>> group_by_parameter(std::span<const isa::DataSpec> arguments);

// Each group is the entries of one parameter. Arguments may point into the buffers among `memory`, so those are planned
// too. Throws InputError.
void pack_arguments(const isa::Function& kernel, std::span<const std::span<const isa::DataSpec>> groups,
                    std::span<const isa::DataSpec> memory, LaunchPlan& launch);

}  // namespace gpusim::sim
