#include "isa/support/error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/encoding.hpp"
#include "isa/support/numbers.hpp"

namespace gpusim {
namespace {

// In characters. Of a longer line, the part around the mistake is shown.
constexpr std::size_t kLongestQuote = 160;
constexpr std::size_t kQuotedBeforeCaret = 100;
constexpr std::string_view kIndent = "\n    ";

std::string_view line_of(std::string_view text, std::uint32_t line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

// A terminal would obey a control character.
char32_t harmless(char32_t code) {
  return (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0) ? kNotUtf8 : code;
}

// The line, and a caret under the character in `column` unless that is 0.
std::string quote(std::string_view line, std::size_t column) {
  std::string shown(kIndent);
  std::string caret(kIndent);
  std::size_t at = 1;
  if (column >= kLongestQuote) {
    for (; at < column - kQuotedBeforeCaret; ++at) take_character(line);
    shown += "...";
    caret += "   ";
  }
  for (const std::size_t end = at + kLongestQuote; at < end && !line.empty(); ++at) {
    const char32_t code = harmless(take_character(line));
    append_utf8(shown, code);
    if (at < column) caret.append(display_width(code), code == '\t' ? '\t' : ' ');
  }
  return shown + (line.empty() ? "" : "...") + (column == 0 ? "" : caret + '^');
}

// The eye cannot find these.
std::string note_on_lookalike(std::string_view line) {
  for (std::size_t column = 1; !line.empty(); ++column) {
    const char32_t code = take_character(line);
    if (const char meant = ascii_lookalike(code)) {
      return fmt::format("\n  column {} holds U+{:04X}, which only looks like {}", column, std::uint32_t{code},
                         meant == ' ' ? "a space" : fmt::format("'{}'", meant));
    }
    if (code == kNotUtf8) return fmt::format("\n  column {} is not UTF-8; save the file as UTF-8", column);
  }
  return "";
}

// What in the line may have been meant otherwise than it was read.
std::string notes_on(std::string_view line, std::string_view cause) {
  line = line.substr(0, std::min(line.find('#'), line.find("//")));
  const std::optional<std::string> doubt = find_grouped_thousands(line);
  // Every message that says how to group thousands gives this example.
  const bool explains_grouping = cause.find("1_024") != std::string_view::npos;
  const bool is_news = doubt && !explains_grouping && cause.find(*doubt) == std::string_view::npos;
  return note_on_lookalike(line) + (is_news ? "\n  " + *doubt : "");
}

std::string describe(std::string_view file, std::string_view text, Position at, std::string_view message) {
  std::string cause;
  while (!message.empty()) append_utf8(cause, harmless(take_character(message)));
  if (at.line == 0) return fmt::format("{}: {}", file, cause);
  const std::string_view line = line_of(text, at.line);
  if (at.column == 0) return fmt::format("{}:{}: {}{}", file, at.line, cause, line.empty() ? "" : quote(line, 0));
  if (line.empty()) return fmt::format("{}:{}:{}: {}", file, at.line, at.column, cause);
  // Readers count bytes, and editors characters.
  const std::size_t column = count_characters(line.substr(0, at.column - 1)) + 1;
  return fmt::format("{}:{}:{}: {}{}{}", file, at.line, column, cause, quote(line, column), notes_on(line, cause));
}

}  // namespace

InputError::InputError(std::string_view file, std::string_view text, Position at, std::string_view message)
    : std::runtime_error(describe(file, text, at, message)) {}

}  // namespace gpusim
