// The forms that a report takes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpusim::report {

enum class Format : std::uint8_t { Text, Json, Csv };
inline constexpr auto kFormatNames = std::to_array<std::string_view>({"text", "json", "csv"});

}  // namespace gpusim::report
