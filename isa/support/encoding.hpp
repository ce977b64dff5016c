// Text as editors and shells save it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpusim {

// UTF-8 with LF line ends, from UTF-8, UTF-16 or UTF-32 with any line ends. Other bytes pass through, so comments may
// be in any code page. Byte-order marks go, and wide or no-break spaces that indent a line become plain ones.
std::string normalise_text(std::string_view bytes);

inline constexpr char32_t kNotUtf8 = 0xFFFD;

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

// `text` is not empty. A byte that starts no character comes back as kNotUtf8.
Character first_character(std::string_view text);

// Removes the first character, and gives its code.
char32_t take_character(std::string_view& text);

void append_utf8(std::string& text, char32_t code);

// The columns that a terminal gives it.
int display_width(char32_t code);

// What was probably meant by a character from a word processor or a Chinese keyboard; 0 if it is no such thing.
char ascii_lookalike(char32_t code);

}  // namespace gpusim
