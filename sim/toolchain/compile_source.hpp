// Turns CUDA or HIP source into PTX, with nvcc if it is installed and otherwise with clang. HIP for an AMD GPU always
// goes through clang.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/toolchain/gpu_for_code.hpp"
#include "sim/toolchain/hip.hpp"
#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {

struct SourceOptions {
  std::map<std::string, std::string> defines;
  std::vector<std::filesystem::path> include_folders;
  std::string compiler;         // a name or a path; if empty, GPUSIM_CUDA_COMPILER, and then whichever is found
  bool is_relocatable = false;  // relocatable device code, for calls between files
  GpuForCode gpu;
  SourceFlags flags;
  std::string launch_bounds;  // such as "128, 4", for every kernel in place of its own
};

struct CompiledSource {
  std::string ptx;
  std::optional<HipBounds> hip_bounds;  // if it is HIP for an AMD GPU
};

// Throws an InputError that holds the compiler's messages.
CompiledSource compile_source(const std::filesystem::path& file, const SourceOptions& options);

struct SourceToLink {
  std::filesystem::path file;
  SourceOptions options;
};

// The DWARF of nvcc's stubs has no names of parameters, and that of its cubins leaves some parameters out. Clang makes
// no cubin without NVIDIA's tools. A code object is for HIP that needs more than the prelude has.
enum class DebugBuild : std::uint8_t { Stubs, Cubin, CodeObject };

// Writes an ELF file whose DWARF declares the source's kernels, and says whether that could be done.
bool compile_debug_info(const SourceToLink& source, DebugBuild build, const std::filesystem::path& output);

// The one PTX that `nvcc -dlto` and nvlink make of several files. Throws InputError.
std::string optimise_together(std::span<const SourceToLink> sources);

}  // namespace gpusim::sim
