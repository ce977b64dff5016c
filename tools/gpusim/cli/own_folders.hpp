// The folders that come with the program. They are found from it, so that an installation can be moved.
#pragma once

#include <filesystem>

namespace gpusim::cli {

// Both throw InputError.
std::filesystem::path examples_folder();
std::filesystem::path stand_ins_folder();

}  // namespace gpusim::cli
