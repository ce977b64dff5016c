// How many waves of a block work under each role's budget, found by executing one.
#pragma once

#include <cstdint>
#include <map>

#include "sim/run/request.hpp"

namespace gpusim::sim {

// By budget. Where waves go from one budget to another, it gives the busiest budgets that all of them can have at once,
// or nothing if there are none. Throws InputError and KernelFault.
std::map<std::uint32_t, std::uint32_t> count_role_waves(const RunRequest& request, const Build& build);

// Throws InputError if the build's roles ask for more registers than a block has. Without a whole launch, or if the
// block faults, nothing is known.
void require_roles_to_fit(const Arch& arch, const Input& input, const Build& build);

}  // namespace gpusim::sim
