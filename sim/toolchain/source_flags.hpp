// A user's flags for nvcc or clang, as gpusim passes them on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpusim::sim {

struct SourceFlags {
  std::vector<std::string> words;                      // for the compiler, as they are
  std::vector<std::filesystem::path> include_folders;  // taken out of them
  std::vector<std::string> targets;                    // that they asked for, such as sm_90a
  bool sets_standard = false;
  bool is_relocatable = false;     // -rdc=true, or -dc
  bool optimises_at_link = false;  // -dlto

  bool is_linked_apart() const { return is_relocatable && !optimises_at_link; }
};

// Leaves out what chooses inputs, outputs and GPUs, since gpusim does that. Relative paths start from `folder`, and
// the files of --options-file are read. Throws InputError.
void add_flags(SourceFlags& flags, std::span<const std::string> given, const std::filesystem::path& folder);

// Words as a shell would part them, with nothing expanded.
std::vector<std::string> split_command(const std::string& command);

// Has ptxas write relocatable code, which nvlink must then link.
inline constexpr std::string_view kCompileOnly = "--compile-only";

// Of flags that are for nvcc or for ptxas itself, those that ptxas gets. Throws InputError.
std::vector<std::string> ptxas_flags(const SourceFlags& flags);

// The --maxrregcount among flags for ptxas.
std::optional<std::uint32_t> cap_in(std::span<const std::string> ptxas_flags);

}  // namespace gpusim::sim
