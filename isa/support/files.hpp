// Reading and writing users' files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace gpusim {

inline constexpr std::size_t kMaxTextFileBytes = std::size_t{256} << 20;

// UTF-8 with LF line ends, from UTF-8 or UTF-16 with or without a byte-order mark and with any line ends.
std::string normalise_text(std::string_view bytes);

// The normalised text of a file. Throws InputError.
std::string read_text_file(const std::filesystem::path& path);

// Writes the file whole or not at all. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace gpusim
