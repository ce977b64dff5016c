// AMD's code objects: alone, in a bundle of clang's, or within an executable or a library.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpusim::sim {

// Those for that processor, or for one that gpusim runs if it is empty. None if the file holds no code for an AMD GPU.
// Throws InputError if it has some, but not for that one.
std::vector<std::string> extract_code_objects(const std::filesystem::path& file, const std::string& processor);

// By its first bytes.
bool is_offload_bundle(const std::filesystem::path& file);

}  // namespace gpusim::sim
