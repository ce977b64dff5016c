// What needs ICU's converters and tables. The playground's engine has the browser's instead.
#pragma once

#include <string>
#include <string_view>

namespace gpusim {

struct Utf8Text {
  std::string text;
  std::string_view belied_encoding;  // not empty if the bytes that follow `text` are not in the encoding of their mark
};

// From the encoding that a byte-order mark names. Without a mark, or after UTF-8's, the bytes are kept as they are.
Utf8Text to_utf8(std::string_view bytes);

// The columns that a terminal gives a character: 0, 1 or 2.
int display_width(char32_t code);

}  // namespace gpusim
