// Reads the .isa text format, described in docs/reference/isa.md.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/launch_spec.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa {

struct ParseOptions {
  std::map<std::string, std::string> constants;  // -D NAME=VALUE, each overriding a `const`
  std::vector<std::filesystem::path> include_folders;
  bool is_generated = false;  // a compiler wrote it, and may have left suffixes that change nothing
};

// An integer constant for a function that its file does not declare. It is a mistake if another file takes a float
// there.
struct UndeclaredArgument {
  std::string callee;
  std::size_t index = 0;
  std::string file;
  Position at;
};

struct ParsedIsa {
  Program program;
  std::optional<LaunchSpec> launch;
  std::vector<std::string> constants;  // those that the file declares, so that a -D that nothing took can be refused
  std::vector<UndeclaredArgument> undeclared;
  std::map<std::string, std::vector<Type>> arguments;  // of each function that it declares
};

// Throws InputError. `file` names the text in messages, and relative paths in it start from that file's folder.
ParsedIsa parse_isa(std::string_view text, const std::filesystem::path& file, const ParseOptions& options = {});

}  // namespace gpusim::isa
