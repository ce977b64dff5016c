// The values of options, from their text. A mistake throws an InputError that names the option and what it accepts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpusim {

std::uint64_t parse_count(std::string_view text, std::string_view option, std::uint64_t least, std::uint64_t most);

// "32,64,128", "24:255:8" (first:last:step), or a mix of both.
std::vector<std::uint32_t> parse_counts(std::string_view text, std::string_view option, std::uint32_t least,
                                        std::uint32_t most);

// The whole numbers of FIRST:LAST or FIRST:LAST:STEP, where a step of x2 doubles. Any other text stands for itself.
std::vector<std::string> expand_range(const std::string& text);

// The items of a list, with its ranges expanded. A comma inside brackets, as in max(a,b), separates nothing.
std::vector<std::string> listed_values(const std::string& text, std::string_view origin);

// NAME=VALUE. `form` shows what is expected.
std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view option,
                                                     std::string_view form);

// The index of one of `names`, in any letter case.
std::size_t parse_choice(std::string_view text, std::string_view option, std::span<const std::string_view> names);

}  // namespace gpusim
