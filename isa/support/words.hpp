// Names and numbers as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

// Wide enough for every i64 and u64.
__extension__ using WideInt = __int128;

std::string lower_case(std::string_view text);
bool same_letters(std::string_view a, std::string_view b);

// Never empty.
std::vector<std::string> split(std::string_view text, char separator);

// The index of `wanted`, or else of the only name that differs from it in letter case alone.
std::optional<std::size_t> match_name(std::string_view wanted, std::span<const std::string> names);

// "did you mean 'x'?" if a candidate is close to `word`, else "expected one of a, b, c" (cut short if long).
std::string suggest(std::string_view word, std::span<const std::string> candidates);

// Accepts 256, -3, 0x100, 0b11, 1_024, 1e6, 64 KiB and 1.5 MiB, in any locale. Nothing if it is not a whole number.
std::optional<WideInt> parse_integer(std::string_view text);

// As parse_integer, and fractions, inf and nan.
std::optional<double> parse_real(std::string_view text);

// true, yes or on; false, no or off; in any letter case.
std::optional<bool> parse_flag(std::string_view text);

// To end a message about text that is not a number: "; " and the likely cause, such as 64 KB or 1,024, or nothing.
std::string number_hint(std::string_view text);

// A message, if a list of numbers holds something like 1,024.
std::optional<std::string> find_grouped_thousands(std::string_view list);

}  // namespace gpusim
