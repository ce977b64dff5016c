// Turns CUDA or HIP source into PTX, with nvcc if it is installed and otherwise with clang.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gpusim::sim {

struct SourceOptions {
  std::map<std::string, std::string> defines;
  std::vector<std::filesystem::path> include_folders;
  std::string compiler;         // a name or a path; if empty, GPUSIM_CUDA_COMPILER, and then whichever is found
  bool is_relocatable = false;  // relocatable device code, for calls between files
};

// Throws an InputError that holds the compiler's messages.
std::string compile_source(const std::filesystem::path& file, const SourceOptions& options);

}  // namespace gpusim::sim
