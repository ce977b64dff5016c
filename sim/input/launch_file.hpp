// Launch files, described in docs/reference/launch-files.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "isa/front/launch_spec.hpp"

namespace gpusim::sim {

// The version that gave launches their addresses and their `memory`.
inline constexpr int kLaunchFormat = 2;

struct LaunchFile {
  std::vector<std::filesystem::path> programs;
  isa::LaunchSpec launch;
  std::vector<std::string> flags;  // for the compiler
};

// By its name alone.
bool is_launch_file(const std::filesystem::path& file);

// Relative paths in it start from the folder of `file`. Any `programs` replace its own, which then need not exist.
// Throws InputError.
LaunchFile parse_launch_file(const std::string& text, const std::filesystem::path& file,
                             std::vector<std::filesystem::path> programs = {});

}  // namespace gpusim::sim
