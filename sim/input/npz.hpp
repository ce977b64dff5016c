// NumPy's .npz archives.
#pragma once

#include <filesystem>
#include <string>

#include "sim/input/npy.hpp"

namespace gpusim::sim {

// A .npy file, or an array of a .npz: the one after a colon, as in data.npz:x, or else its only one, or else the one
// named `entry`. Throws InputError.
NpyArray read_array(const std::filesystem::path& file, const std::string& entry);

}  // namespace gpusim::sim
