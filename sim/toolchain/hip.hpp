// HIP is compiled as CUDA. These find the source for which that is not enough.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpusim::sim {

bool is_hip(const std::filesystem::path& file, const std::string& text);

// HIP runs with warps of 32. Source that works across lanes, writes 64 and never asks for warpSize expects otherwise.
void refuse_fixed_wave_size(const std::filesystem::path& file, const std::string& text);

// One for each budget attribute that the text has and CUDA drops.
std::vector<std::string> notes_on_hip_attributes(const std::string& text);

}  // namespace gpusim::sim
