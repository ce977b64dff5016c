// A compilation database, as CMake and Bear write it.
#pragma once

#include <filesystem>
#include <map>

#include "sim/toolchain/source_flags.hpp"

namespace gpusim {

// The flags of each CUDA or HIP file, by its canonical path. `place` is the database or its folder. Throws InputError.
std::map<std::filesystem::path, sim::SourceFlags> read_compile_commands(const std::filesystem::path& place);

}  // namespace gpusim
