// Names as people type them. Nothing here follows the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

std::string lower_case(std::string_view text);
bool same_letters(std::string_view a, std::string_view b);

// Gives at least one part, and keeps empty ones.
std::vector<std::string> split(std::string_view text, char separator);

// The index of `wanted`, or else of the only name that differs from it in letter case alone.
std::optional<std::size_t> match_name(std::string_view wanted, std::span<const std::string> names);

// "did you mean 'x'?" if a candidate is close to `word`.
std::optional<std::string> did_you_mean(std::string_view word, std::span<const std::string> candidates);
// The same after "; ", to end a message; or nothing.
std::string near_miss(std::string_view word, std::span<const std::string> candidates);

// As did_you_mean, else "expected one of a, b, c" (cut short if long).
std::string suggest(std::string_view word, std::span<const std::string> candidates);
std::string suggest(std::string_view word, std::span<const std::string_view> candidates);

// true, yes or on; false, no or off; in any letter case.
std::optional<bool> parse_flag(std::string_view text);

}  // namespace gpusim
