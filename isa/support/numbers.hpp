// Numbers as people type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/support/error.hpp"

namespace gpusim {

// Wide enough for every i64 and u64.
__extension__ using WideInt = __int128;

// Accepts 256, -3, 0x100, 0b11, 1_024, 1e6, 64 KiB and 1.5 MiB, in any locale. Nothing if it is not a whole number.
std::optional<WideInt> parse_integer(std::string_view text);

// As parse_integer, and fractions, inf and nan.
std::optional<double> parse_real(std::string_view text);

// To end a message about text that is not a number: "; " and the likely cause, such as 64 KB or 1,024, or nothing.
std::string number_hint(std::string_view text);

// A message, if a list of numbers holds something like 1,024. `separator` is what may group digits in that language.
std::optional<std::string> find_grouped_thousands(std::string_view list, std::string_view separator = "_");

// The same as a note for an error at `at` in a program, whose reader takes 1,024 for two operands and so cannot know
// the cause. Empty if the line has no such number, or if the error points at it and so has explained it already.
std::string note_on_grouped_thousands(std::string_view text, Position at, std::string_view separator = "_");

}  // namespace gpusim
