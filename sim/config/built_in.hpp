// The files under arch-configs/, which the build copies into the program.
#pragma once

#include <span>
#include <string_view>

namespace gpusim::sim {

struct BuiltInFile {
  std::string_view name;  // the path below arch-configs/, without ".yaml"
  std::string_view text;
};

std::span<const BuiltInFile> built_in_files();

}  // namespace gpusim::sim
