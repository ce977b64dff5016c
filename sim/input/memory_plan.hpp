// The entries of a launch's `memory`, and the addresses that entries ask for.
#pragma once

#include <span>

#include "sim/input/launch_plan.hpp"

namespace gpusim::sim {

// Everything here throws InputError.

// Neither a texture, nor the heap, nor many allocations.
bool is_plain_buffer(const isa::DataSpec& entry);

// Adds the entries that are not plain buffers.
void plan_memory(std::span<const isa::DataSpec> entries, LaunchPlan& launch);

// Checks that no two entries ask for the same addresses.
void require_apart(const isa::Program& program, const isa::LaunchSpec& spec, const LaunchPlan& launch);

}  // namespace gpusim::sim
