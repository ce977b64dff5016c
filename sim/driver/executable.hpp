// What an executable's own headers say of how it reaches the GPU.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/config/arch.hpp"

namespace gpusim::sim {

// The runtimes and drivers to load before it, such as libcudart.so.13. Throws an InputError that gives
// the way round, if it cannot run on the stand-ins in that folder or on that GPU.
std::vector<std::string> runtimes_of(const std::filesystem::path& executable, const std::filesystem::path& stand_ins,
                                     const Arch& arch);

}  // namespace gpusim::sim
