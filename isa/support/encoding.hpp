// Text as editors and shells save it. Unicode is ICU's business.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpusim {

// UTF-8 with LF line ends, from the encoding that a byte-order mark names. Without a mark, or with UTF-8's, the bytes
// are kept as they are, so a comment may be in any code page. Throws an InputError that names `file` if the bytes
// belie their mark or hold a zero.
std::string decode_text(std::string_view bytes, std::string_view file);

inline constexpr char32_t kByteOrderMark = 0xFEFF;
inline constexpr char32_t kNotUtf8 = 0xFFFD;

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

// `text` is not empty. Bytes that form no character come back as kNotUtf8.
Character first_character(std::string_view text);

// Removes the first character, and gives its code.
char32_t take_character(std::string_view& text);

void append_utf8(std::string& text, char32_t code);

// The ASCII character that was probably meant by one from a word processor or a Chinese keyboard, or 0.
char ascii_lookalike(char32_t code);

}  // namespace gpusim
