#include "isa/front/library_files.hpp"

#include <algorithm>
#include <array>

namespace gpusim::isa {

bool is_library_file(std::string_view path) {
  constexpr auto kFolders =
      std::to_array<std::string_view>({"/targets/", "/cuda/include/", "/usr/include/", "-packages/", "/lib/clang/",
                                       "/include/hip/", "gpusim's prelude"});
  constexpr auto kNames =
      std::to_array<std::string_view>({"sm_", "device_atomic_", "device_functions", "cuda_", "standard.py"});
  const std::string_view name = path.substr(path.find_last_of("/\\") + 1);
  return std::ranges::any_of(kFolders,
                             [&](std::string_view part) { return path.find(part) != std::string_view::npos; }) ||
         std::ranges::any_of(kNames, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace gpusim::isa
