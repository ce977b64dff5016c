#include "isa/support/unicode.hpp"

#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>

namespace gpusim {

Utf8Text to_utf8(std::string_view bytes) {
  // ICU counts in 32 bits, and files are limited to well below that.
  const auto size = [&] { return static_cast<std::int32_t>(bytes.size()); };
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_length = 0;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size(), &mark_length, &status);
  bytes.remove_prefix(mark_length);
  if (encoding == nullptr || std::string_view(encoding) == "UTF-8") return {std::string(bytes)};

  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  // By default ICU would put U+FFFD in place of what it cannot convert, and go on.
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::u16string units(bytes.size(), u'\0');
  const std::int32_t length = ucnv_toUChars(converter.getAlias(), units.data(), size(), bytes.data(), size(), &status);
  Utf8Text converted{.belied_encoding = U_SUCCESS(status) != 0 ? "" : encoding};
  icu::UnicodeString(units.data(), std::min(length, size())).toUTF8String(converted.text);
  return converted;
}

int display_width(char32_t code) {
  const auto character = static_cast<UChar32>(code);
  // Combining marks and format characters, such as joiners, take no column of their own.
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const std::int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace gpusim
