// From the files and options that a user gives to one program and its launch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/launch_spec.hpp"
#include "isa/ir/program.hpp"
#include "sim/input/vendor_input.hpp"
#include "sim/toolchain/compile_source.hpp"

namespace gpusim::sim {

enum class LinkMode : std::uint8_t { Separate, Lto, Whole };
inline constexpr auto kLinkModeNames = std::to_array<std::string_view>({"separate", "lto", "whole"});

struct Input;

struct InputOptions {
  std::map<std::string, std::string> defines;  // -D NAME=VALUE
  std::vector<std::string> optional_defines;   // those of them that the input need not have
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::filesystem::path> programs;  // in place of the launch file's
  std::optional<std::string> kernel;
  std::optional<isa::Dim3> grid;
  std::optional<isa::Dim3> block;
  std::optional<isa::Dim3> cluster;
  std::optional<std::uint32_t> shared_bytes;
  std::vector<isa::DataSpec> arguments;  // for apply_arguments
  // Called once the kernel is chosen, for arguments that depend on its parameters.
  std::function<void(Input&)> complete_launch;
  // Lto optimises sources and LTO objects together, and leaves other objects as they are.
  std::optional<LinkMode> link;  // by default Lto, unless the flags ask for separate compilation
  bool is_part = false;          // one source file may call into others that are not given
  // The GPU that source is compiled for and that a binary's code is chosen for.
  std::optional<GpuForCode> gpu;
  std::vector<std::string> flags;  // for every source file, after those below and those of a launch file
  // From a compilation database, by each file's canonical path. If there is one, every source file must be in it.
  std::optional<std::map<std::filesystem::path, SourceFlags>> flags_by_file;
};

struct Input {
  isa::Program program;
  isa::LaunchSpec launch;          // `kernel` is the exact name of a kernel of the program; the rest may be missing
  std::vector<std::string> notes;  // on what the files say and may not mean, or gpusim does not read
  VendorInput vendor;
  std::vector<SourceToLink> source_files;
};

// What the files hold, a program for each.
struct Sources {
  std::vector<isa::Program> units;
  std::optional<isa::LaunchSpec> launch;
  std::vector<std::string> notes;
  VendorInput vendor;
  std::vector<SourceToLink> source_files;
};

// A message, if its ending is not that of a source file or an object, and it is no binary.
std::optional<std::string> check_program_name(const std::filesystem::path& file);

// The two halves of load_input.
Sources read_sources(std::span<const std::filesystem::path> files, const InputOptions& options = {});
Input link_sources(Sources sources, const InputOptions& options = {});

// Reads and links objects, machine code and .isa, .ptx, .cu, .hip and launch files, chooses the kernel and applies the
// options. Throws InputError.
Input load_input(std::span<const std::filesystem::path> files, const InputOptions& options = {});

}  // namespace gpusim::sim
