#include "isa/support/error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/encoding.hpp"
#include "isa/support/unicode.hpp"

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

std::string without_controls(std::string_view text) {
  std::string safe;
  while (!text.empty()) append_utf8(safe, without_control(take_character(text)));
  return safe;
}

std::string place_of(std::string_view file, Position at) {
  if (at.line == 0) return std::string(file);
  return at.column == 0 ? fmt::format("{}:{}", file, at.line) : fmt::format("{}:{}:{}", file, at.line, at.column);
}

Diagnostic locate(std::string_view file, std::string_view text, Position at, const Diagnostic& message,
                  std::string_view note) {
  const std::string_view line = at.line == 0 ? std::string_view() : line_of(text, at.line);
  std::string below;
  if (!line.empty()) {
    // Readers count bytes, and editors characters.
    if (at.column != 0) at.column = count_characters(line.substr(0, at.column - 1)) + 1;
    below = quote_line(line, at.column) + (at.column == 0 ? "" : note_on_odd_character(before_comment(line)));
  }
  if (!note.empty()) below += fmt::format("\n  {}", note);
  Diagnostic located(fmt::format("{}: {}{}", place_of(file, at), without_controls(message.text), below),
                     without_controls(message.cause));
  located.file = file;
  located.at = at;
  return located;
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

std::string Diagnostic::summary() const {
  return file.empty() ? cause : fmt::format("{}: {}", place_of(file, at), cause);
}

InputError::InputError(std::string_view file, std::string_view text, Position at, const Diagnostic& message,
                       std::string_view note)
    : InputError(locate(file, text, at, message, note)) {}

}  // namespace gpusim
