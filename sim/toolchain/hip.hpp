// HIP is compiled as CUDA. These checks find HIP source that would then mean something else.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpusim::sim {

bool is_hip(const std::filesystem::path& file, const std::string& text);

// HIP runs with warps of 32. Throws InputError if the source seems to assume 64 lanes: it uses a cross-lane function
// and the number 63 or 64, and never warpSize.
void refuse_fixed_wave_size(const std::filesystem::path& file, const std::string& text);

// A note for each amdgpu_* register budget attribute in the text, which a CUDA compiler ignores.
std::vector<std::string> notes_on_hip_attributes(const std::string& text);

}  // namespace gpusim::sim
