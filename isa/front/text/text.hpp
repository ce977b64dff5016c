// The .isa text format, described in docs/reference/isa.md.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

inline constexpr std::uint32_t kIsaFormat = 1;

struct ParseOptions {
  std::map<std::string, std::string> constants;  // -D NAME=VALUE, each overriding a `const`
  std::vector<std::filesystem::path> include_folders;
};

struct ParsedIsa {
  Program program;
  std::optional<LaunchSpec> launch;
  std::vector<std::string> constants;  // those that the file declares, so that a -D that nothing took can be refused
  std::vector<std::string> notes;      // on text that may not do what was meant
};

// Throws InputError. `file` names the text in messages, and relative paths in it start from that file's folder.
ParsedIsa parse_isa(std::string_view text, const std::filesystem::path& file, const ParseOptions& options = {});

std::string print_isa(const Program& program, const std::optional<LaunchSpec>& launch = std::nullopt);

std::string print_function(const Program& program, const Function& function);

// One instruction as a line of a listing; branch targets are left out.
std::string print_instruction(const Program& program, const Function& function, const Instruction& instruction);

}  // namespace gpusim::isa
