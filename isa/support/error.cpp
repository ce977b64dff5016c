#include "isa/support/error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/encoding.hpp"

namespace gpusim {
namespace {

// In characters. Of a longer line, the part around the mistake is shown.
constexpr std::size_t kLongestQuote = 160;
constexpr std::size_t kQuotedBeforeCaret = 100;
constexpr std::string_view kIndent = "\n    ";

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

// Control characters are replaced, since a terminal would act on them.
char32_t without_control(char32_t code) {
  return (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0) ? kNotUtf8 : code;
}

// Shows the line, with a caret under the character in `column` unless that is 0.
std::string quote_line(std::string_view line, std::size_t column) {
  std::string shown(kIndent);
  std::string caret(kIndent);
  std::size_t at = 1;
  if (column >= kLongestQuote) {
    for (; at < column - kQuotedBeforeCaret; ++at) take_character(line);
    shown += "...";
    caret += "   ";
  }
  for (const std::size_t end = at + kLongestQuote; at < end && !line.empty(); ++at) {
    const char32_t code = without_control(take_character(line));
    append_utf8(shown, code);
    if (at < column) caret.append(display_width(code), code == '\t' ? '\t' : ' ');
  }
  return shown + (line.empty() ? "" : "...") + (column == 0 ? "" : caret + '^');
}

// Points out the first character that the eye cannot tell from ASCII, or cannot see at all.
std::string note_on_odd_character(std::string_view line) {
  for (std::size_t column = 1; !line.empty(); ++column) {
    const char32_t code = take_character(line);
    const auto holds = [&] { return fmt::format("\n  column {} holds U+{:04X}", column, std::uint32_t{code}); };
    if (const char meant = ascii_lookalike(code))
      return holds() + ", which only looks like " + (meant == ' ' ? "a space" : fmt::format("'{}'", meant));
    if (code == kByteOrderMark) return holds() + ", a byte-order mark, which may only start a file; remove it";
    if (code == kNotUtf8) return fmt::format("\n  column {} is not UTF-8; save the file as UTF-8", column);
    if (code != '\0' && without_control(code) != code) return holds() + ", a control character; remove it";
  }
  return "";
}

std::string describe(std::string_view file, std::string_view text, Position at, std::string_view message) {
  std::string cause;
  while (!message.empty()) append_utf8(cause, without_control(take_character(message)));
  if (at.line == 0) return fmt::format("{}: {}", file, cause);
  const std::string_view line = line_of(text, at.line);
  if (at.column == 0) return fmt::format("{}:{}: {}{}", file, at.line, cause, line.empty() ? "" : quote_line(line, 0));
  if (line.empty()) return fmt::format("{}:{}:{}: {}", file, at.line, at.column, cause);
  // Readers count bytes, and editors characters.
  const std::size_t column = count_characters(line.substr(0, at.column - 1)) + 1;
  return fmt::format("{}:{}:{}: {}{}{}", file, at.line, column, cause, quote_line(line, column),
                     note_on_odd_character(before_comment(line)));
}

}  // namespace

std::string_view line_of(std::string_view text, std::uint32_t line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string_view before_comment(std::string_view line) {
  return line.substr(0, std::min(line.find('#'), line.find("//")));
}

InputError::InputError(std::string_view file, std::string_view text, Position at, std::string_view message,
                       std::string_view note)
    : std::runtime_error(describe(file, text, at, message) + (note.empty() ? "" : fmt::format("\n  {}", note))) {}

}  // namespace gpusim
