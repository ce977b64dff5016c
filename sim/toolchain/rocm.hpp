// Finds AMD's compiler, in ROCm or as a plain clang, and LLVM's tools for code objects.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpusim::sim {

// Names hipcc or a clang, in place of the search.
inline constexpr const char* kHipCompilerVariable = "GPUSIM_HIP_COMPILER";

// Such as clang++-22, the newest first.
std::vector<std::string> versioned_clangs();

struct HipCompiler {
  std::filesystem::path program;
  std::vector<std::string> flags;  // that tell a plain clang where HIP's headers and device libraries are
};

// hipcc, on PATH, in ROCM_PATH or in /opt/rocm; else the newest clang with the system's HIP headers and the libraries
// of tools/install-hip. Each `require` throws an InputError that says what to install.
HipCompiler require_hip_compiler();
bool has_hip_compiler();
// ROCm's, or else the newest on PATH.
std::filesystem::path require_amd_clang();
// From beside that clang.
std::filesystem::path require_llvm_tool(const std::string& name);

}  // namespace gpusim::sim
