// A kernel as AMD's compiler builds it.
#pragma once

#include <optional>
#include <string>

#include "sim/run/build.hpp"
#include "sim/toolchain/compile_amdgcn.hpp"

namespace gpusim::sim {

// Why it cannot build this, whichever tools are installed; empty if nothing is known against it.
std::string obstacle_to_amd_build(const Arch& arch, const Input& input);

// With no budget, the kernel keeps its own bounds. Throws InputError.
Build build_for_amd(const Arch& arch, const Input& input, std::optional<int> budget, int threads);

// The least number of waves that gives exactly this budget, or else the count of registers too.
AmdCap amd_cap_for(const isa::Target& target, int threads, int budget);

}  // namespace gpusim::sim
