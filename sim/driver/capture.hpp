// Saves one launch of a program as a launch file with its code and its data.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/driver/launch_record.hpp"

namespace gpusim::sim {

// Within the capture's folder.
inline constexpr const char* kCaptureFile = "launch.yaml";

// Throws the InputError that write_capture would, where that can be seen before the program runs.
void check_capture_folder(const std::filesystem::path& folder);

// Writes it whole or not at all, and replaces nothing. Gives notes for the user. Throws InputError.
std::vector<std::string> write_capture(const LaunchRecord& record, const std::filesystem::path& folder);

}  // namespace gpusim::sim
