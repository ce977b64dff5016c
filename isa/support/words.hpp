// Names and numbers as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gpusim {

// Wide enough for every i64 and u64.
__extension__ using WideInt = __int128;

std::string lower_case(std::string_view text);

// "did you mean 'x'?" if a candidate is close to `word`, else "expected one of a, b, c" (cut short if long).
std::string suggest(std::string_view word, std::span<const std::string> candidates);

// Accepts 256, -3, 0x100, 0b11, 1_024, 1e6, 64 KiB and 1.5 MiB, in any locale. Nothing if it is not a whole number.
std::optional<WideInt> parse_integer(std::string_view text);

// As parse_integer, and fractions, inf and nan.
std::optional<double> parse_real(std::string_view text);

}  // namespace gpusim
