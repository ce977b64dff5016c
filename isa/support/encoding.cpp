#include "isa/support/encoding.hpp"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "isa/support/error.hpp"

namespace gpusim {
namespace {

// ICU counts in 32 bits, and files are limited to well below that.
std::int32_t icu_length(std::string_view bytes) { return static_cast<std::int32_t>(bytes.size()); }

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

std::string convert_to_utf8(std::string_view bytes, const char* encoding, std::string_view file) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  // By default ICU would put U+FFFD in place of what it cannot convert, and go on.
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::u16string units(bytes.size(), u'\0');
  const std::int32_t length =
      ucnv_toUChars(converter.getAlias(), units.data(), icu_length(bytes), bytes.data(), icu_length(bytes), &status);
  std::string text;
  icu::UnicodeString(units.data(), std::min(length, icu_length(bytes))).toUTF8String(text);
  if (U_SUCCESS(status) != 0) return text;
  text = with_lf_line_ends(std::move(text));
  refuse_at_offset(file, text, text.size(),
                   fmt::format("the file starts as {}, but here it is cut short or goes on in another encoding; save "
                               "it as UTF-8",
                               encoding));
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view file) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_length = 0;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), icu_length(bytes), &mark_length, &status);
  bytes.remove_prefix(mark_length);
  const bool is_utf8 = encoding == nullptr || std::string_view(encoding) == "UTF-8";
  std::string text = with_lf_line_ends(is_utf8 ? std::string(bytes) : convert_to_utf8(bytes, encoding, file));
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
  const std::int32_t available = icu_length(text.substr(0, U8_MAX_LENGTH));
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

int display_width(char32_t code) {
  const auto character = static_cast<UChar32>(code);
  // Combining marks and format characters, such as joiners, take no column of their own.
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const std::int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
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
