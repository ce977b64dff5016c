#include "isa/support/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace gpusim {
namespace {

using namespace std::string_view_literals;

constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr char32_t kLastCode = 0x10FFFF;

bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

struct Encoding {
  std::size_t unit_bytes = 1;
  bool big_endian = false;
};

// Without a mark, UTF-16 shows by the zero half of each ASCII character.
Encoding guess_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return {4, false};
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return {4, true};
  if (bytes.starts_with("\xFF\xFE")) return {2, false};
  if (bytes.starts_with("\xFE\xFF")) return {2, true};
  const std::string_view start = bytes.substr(0, std::min<std::size_t>(bytes.find_last_not_of('\0') + 1, 4096));
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < start.size(); ++at) zeros[at % 2] += start[at] == '\0' ? 1 : 0;
  const auto [fewer, more] = std::ranges::minmax(zeros);
  if (more == 0 || more * 8 < start.size() || more < 4 * fewer) return {};
  return {2, zeros[0] == more};
}

std::string to_utf8(std::string_view bytes) {
  const Encoding encoding = guess_encoding(bytes);
  const std::size_t size = encoding.unit_bytes;
  if (size == 1) return std::string(bytes);
  const auto unit = [&](std::size_t at) {
    char32_t code = 0;
    for (std::size_t i = 0; i < size; ++i)
      code = code << 8 | static_cast<std::uint8_t>(bytes[at + (encoding.big_endian ? i : size - 1 - i)]);
    return code;
  };
  std::string text;
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    char32_t code = unit(at);
    if (code >> 10 == 0xD800 >> 10 && at + 2 * size <= bytes.size() && unit(at + size) >> 10 == 0xDC00 >> 10) {
      at += size;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    append_utf8(text, is_surrogate(code) || code > kLastCode ? kNotUtf8 : code);
  }
  return text;
}

// Gives the rest of the line.
std::string_view copy_indentation(std::string_view line, std::string& text) {
  while (!line.empty()) {
    const Character first = first_character(line);
    if (first.code == ' ' || first.code == '\t') {
      text += line.front();
    } else if (ascii_lookalike(first.code) == ' ') {
      text.append(display_width(first.code), ' ');
    } else if (first.code != kByteOrderMark) {
      break;
    }
    line.remove_prefix(first.bytes);
  }
  return line;
}

}  // namespace

std::string normalise_text(std::string_view bytes) {
  const std::string decoded = to_utf8(bytes);
  // PTX that was copied out of a binary ends in zeros, and a file joined by `copy` in Ctrl-Z.
  std::string_view rest(decoded.data(), decoded.find_last_not_of("\0\x1A"sv) + 1);
  std::string text;
  text.reserve(rest.size());
  while (!(rest = copy_indentation(rest, text)).empty()) {
    const auto length = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    text += rest.substr(0, length);
    rest.remove_prefix(length);
    if (rest.empty()) break;
    text += '\n';
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
  return text;
}

Character first_character(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead};
  if (length == 1 || length > 4 || length > text.size()) return {kNotUtf8};
  char32_t code = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return {kNotUtf8};
    code = code << 6 | (next & 0x3F);
  }
  const char32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code < least || code > kLastCode || is_surrogate(code) ? Character{kNotUtf8} : Character{code, length};
}

char32_t take_character(std::string_view& text) {
  const Character first = first_character(text);
  text.remove_prefix(first.bytes);
  return first.code;
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

int display_width(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (within(0x300, 0x36F) || within(0x200B, 0x200F) || code == kByteOrderMark) return 0;
  const bool is_wide = within(0x2E80, 0xA4CF) || within(0xAC00, 0xD7A3) || within(0xF900, 0xFAFF) ||
                       within(0xFF01, 0xFF60) || within(0x1F300, 0x1FAFF) || within(0x20000, 0x3FFFD);
  return is_wide ? 2 : 1;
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
