// From the files and options that a user gives to one program and its launch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::sim {

struct InputOptions {
  std::map<std::string, std::string> defines;  // -D NAME=VALUE
  std::vector<std::filesystem::path> include_folders;
  std::optional<std::string> kernel;
  std::optional<isa::Dim3> grid;
  std::optional<isa::Dim3> block;
  std::optional<std::uint32_t> shared_bytes;
  std::vector<std::string> arguments;  // each --arg as typed; see docs/launch-files.md
};

struct Input {
  isa::Program program;
  isa::LaunchSpec launch;  // `kernel` is the exact name of a kernel of the program; the rest may be missing
};

// Reads and links .isa, .ptx, .cu, .hip and launch files, chooses the kernel and applies the options. Throws
// InputError.
Input load_input(std::span<const std::filesystem::path> files, const InputOptions& options = {});

// "256", "32,8" or "32x8x2". `option` names it in the InputError.
isa::Dim3 parse_dimensions(std::string_view text, std::string_view option);

}  // namespace gpusim::sim
