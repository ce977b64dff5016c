// Finds and runs the programs of NVIDIA's toolkit.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::sim {

// If it is set, its `bin` is the only place to look.
inline constexpr const char* kCudaHomeVariable = "GPUSIM_CUDA_HOME";

// In order: on PATH, in CUDA_HOME, in /usr/local/cuda, where tools/install-cuda puts them, and in the added folders.
std::vector<std::filesystem::path> find_cuda_tools(const std::string& name);
// The first of those. Throws an InputError that says what to install.
std::filesystem::path require_cuda_tool(const std::string& name);

// For the tools that another package of this process brings, as Triton does.
void add_cuda_tool_folder(const std::filesystem::path& folder);

// What changes when a tool is replaced, without running it.
std::string identity_of(const std::filesystem::path& tool);
// Such as 13.0.88.
std::string version_of(const std::filesystem::path& tool);

// Gives what the tool printed. If it fails, throws an InputError that begins "<tool> could not <purpose>".
std::string run_tool(const std::vector<std::string>& command, const std::string& purpose,
                     const std::filesystem::path& working_folder = {});

// 90 for sm_90, sm_90a and compute_90.
std::optional<int> sm_number(std::string_view target);

}  // namespace gpusim::sim
