// Turns CUDA or HIP source into PTX, with nvcc if it is installed and otherwise with clang.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {

struct SourceOptions {
  std::map<std::string, std::string> defines;
  std::vector<std::filesystem::path> include_folders;
  std::string compiler;         // a name or a path; if empty, GPUSIM_CUDA_COMPILER, and then whichever is found
  bool is_relocatable = false;  // relocatable device code, for calls between files
  std::optional<int> sm;        // the GPU, as in sm_90
  SourceFlags flags;
  std::string launch_bounds;  // such as "128, 4", for every kernel in place of its own
};

// Throws an InputError that holds the compiler's messages.
std::string compile_source(const std::filesystem::path& file, const SourceOptions& options);

struct SourceToLink {
  std::filesystem::path file;
  SourceOptions options;
};

// The one PTX that `nvcc -dlto` and nvlink make of several files. Throws InputError.
std::string optimise_together(std::span<const SourceToLink> sources);

}  // namespace gpusim::sim
