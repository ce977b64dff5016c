#include "isa/support/encoding.hpp"

#include <fmt/format.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "isa/support/error.hpp"
#include "isa/support/unicode.hpp"

namespace gpusim {
namespace {

std::string with_lf_line_ends(std::string text) {
  auto out = text.begin();
  char previous = '\0';
  for (const char c : text) {
    if (c != '\n' || previous != '\r') *out++ = c == '\r' ? '\n' : c;
    previous = c;
  }
  text.erase(out, text.end());
  return text;
}

[[noreturn]] void refuse_at_offset(std::string_view file, std::string_view text, std::size_t offset,
                                   std::string_view message) {
  const std::string_view before = text.substr(0, offset);
  const Position at{static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1),
                    static_cast<std::uint32_t>(offset - (before.rfind('\n') + 1) + 1)};
  throw InputError(file, text, at, message);
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view file) {
  Utf8Text converted = to_utf8(bytes);
  std::string text = with_lf_line_ends(std::move(converted.text));
  if (!converted.belied_encoding.empty()) {
    refuse_at_offset(file, text, text.size(),
                     fmt::format("the file starts as {}, but here it is cut short or goes on in another encoding; save "
                                 "it as UTF-8",
                                 converted.belied_encoding));
  }
  const std::size_t zero = text.find('\0');
  if (zero == std::string::npos) return text;
  refuse_at_offset(file, text, zero,
                   text.find_first_not_of(std::string_view("\0\n", 2), zero) == std::string::npos
                       ? "the file ends in a zero byte, as a C string does; remove it, as with tr -d '\\0'"
                       : "this is a zero byte, so the file is binary, or UTF-16 without a byte-order mark; save it as "
                         "UTF-8");
}

Character first_character(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto available = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t length = 0;
  UChar32 code = 0;
  U8_NEXT_OR_FFFD(bytes, length, available, code);
  return {static_cast<char32_t>(code), static_cast<std::size_t>(length)};
}

char32_t take_character(std::string_view& text) {
  const Character first = first_character(text);
  text.remove_prefix(first.bytes);
  return first.code;
}

void append_utf8(std::string& text, char32_t code) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, code);
  text.append(bytes.data(), length);
}

char ascii_lookalike(char32_t code) {
  constexpr std::u32string_view kTypeset =
      U"\u00A0\u2009\u200B\u202F\u3000\u2018\u2019\u201C\u201D\u2010\u2013\u2014\u2212"
      U"\u00D7\u3001\u3002\u3010\u3011";
  constexpr std::string_view kPlain = "     ''\"\"----x,.[]";
  static_assert(kTypeset.size() == kPlain.size());
  constexpr char32_t kFullWidthOffset = 0xFF01 - '!';
  if (code >= kFullWidthOffset + '!' && code <= kFullWidthOffset + '~')
    return static_cast<char>(code - kFullWidthOffset);
  const std::size_t index = kTypeset.find(code);
  return index == std::u32string_view::npos ? '\0' : kPlain[index];
}

}  // namespace gpusim
