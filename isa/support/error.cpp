#include "isa/support/error.hpp"

#include <fmt/core.h>

namespace gpusim {
namespace {

constexpr std::size_t kLongestQuote = 160;

std::string_view line_of(std::string_view text, std::uint32_t line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string describe(std::string_view file, std::string_view text, Position at, std::string_view message) {
  if (at.line == 0) return fmt::format("{}: {}", file, message);
  std::string result = at.column == 0 ? fmt::format("{}:{}: {}", file, at.line, message)
                                      : fmt::format("{}:{}:{}: {}", file, at.line, at.column, message);
  const std::string_view line = line_of(text, at.line).substr(0, kLongestQuote);
  if (line.empty()) return result;
  result += fmt::format("\n    {}", line);
  if (at.column == 0 || at.column > line.size() + 1) return result;
  result += "\n    ";
  for (const char c : line.substr(0, at.column - 1)) {
    const bool continues_character = (c & 0xC0) == 0x80;
    if (!continues_character) result += c == '\t' ? '\t' : ' ';
  }
  return result + '^';
}

}  // namespace

InputError::InputError(std::string_view file, std::string_view text, Position at, std::string_view message)
    : std::runtime_error(describe(file, text, at, message)) {}

}  // namespace gpusim
