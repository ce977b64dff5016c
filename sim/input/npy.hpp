// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "isa/ir/types.hpp"

namespace gpusim::sim {

// Files hold such floats as unsigned integers of their width.
constexpr bool is_unknown_to_numpy(isa::Type type) {
  return type == isa::Type::BF16 || (is_float(type) && bits_of(type) == 8);
}

inline constexpr std::uint64_t kMaxArrayBytes = std::uint64_t{16} << 30;

struct NpyArray {
  isa::Type type = isa::Type::U8;
  std::string bytes;  // little-endian, in C order
};

// `name` stands in messages. Both throw InputError.
NpyArray parse_npy(std::string_view content, std::string_view name);
NpyArray read_npy(const std::filesystem::path& file);

// A one-dimensional array. NumPy has no bfloat16, so that is written as uint16.
std::string format_npy(isa::Type type, std::span<const std::uint8_t> bytes);
// What stands before that many bytes in such a file.
std::string format_npy_header(isa::Type type, std::uint64_t bytes);

}  // namespace gpusim::sim
