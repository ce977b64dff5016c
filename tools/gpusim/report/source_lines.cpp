#include "tools/gpusim/report/source_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

std::vector<std::string> read_lines(const std::string& file) {
  std::vector<std::string> lines;
  if (!is_readable(file)) return lines;
  try {
    std::istringstream text(read_text_file(file));
    for (std::string line; std::getline(text, line);) {
      std::ranges::replace(line, '\t', ' ');
      lines.push_back(line.erase(0, line.find_first_not_of(' ')));
    }
  } catch (const InputError&) {
    lines.clear();
  }
  return lines;
}

}  // namespace

std::string place(const isa::Program& program, isa::SourceLocation location) {
  if (location.line == 0 || location.file >= program.files.size()) return "?";
  return printable(
      fmt::format("{}:{}", std::filesystem::path(program.files[location.file]).filename().string(), location.line));
}

std::string SourceLines::at(isa::SourceLocation location) {
  if (location.file >= program_.files.size()) return "";
  const auto [entry, is_new] = files_.try_emplace(location.file);
  if (is_new) entry->second = read_lines(program_.files[location.file]);
  return location.line - 1 < entry->second.size() ? entry->second[location.line - 1] : "";
}

std::vector<std::string> SourceLines::missing() const {
  std::vector<std::string> names;
  for (const auto& [file, lines] : files_) {
    if (lines.empty()) names.push_back(printable(program_.files[file]));
  }
  return names;
}

}  // namespace gpusim::report
