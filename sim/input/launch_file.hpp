// Launch files, described in docs/reference/launch-files.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "isa/front/launch_spec.hpp"

namespace gpusim::sim {

struct LaunchFile {
  std::vector<std::filesystem::path> programs;
  isa::LaunchSpec launch;
  std::vector<std::string> flags;  // for the compiler
};

// By its name alone.
bool is_launch_file(const std::filesystem::path& file);

// Relative paths in it start from the folder of `file`. Throws InputError.
LaunchFile parse_launch_file(const std::string& text, const std::filesystem::path& file);

}  // namespace gpusim::sim
