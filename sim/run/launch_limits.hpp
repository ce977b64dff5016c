// Launches that the driver, or the vendor's compiler, would refuse.
#pragma once

#include "sim/run/build.hpp"

namespace gpusim::sim {

// Throws InputError.
void require_allowed_shape(const Arch& arch, const isa::LaunchSpec& launch);

// Notes where a cluster's size needs the opt-in. Throws InputError.
void check_cluster(const Arch& arch, Build& build);

// Notes where dynamic shared memory needs the opt-in. Throws InputError.
void check_shared_memory(const Arch& arch, const Input& input, Build& build);

}  // namespace gpusim::sim
