// How many waves of a block take each role's budget, found by executing one.
#pragma once

#include <cstdint>
#include <map>

#include "sim/run/request.hpp"

namespace gpusim::sim {

// By budget. A wave that takes several counts for each. Throws InputError and KernelFault.
std::map<std::uint32_t, std::uint32_t> count_role_waves(const RunRequest& request, const Build& build);

}  // namespace gpusim::sim
