// The lines of a launch file that gpusim writes. Each ends in a newline.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "isa/ir/dim3.hpp"

namespace gpusim::sim {

// A YAML scalar that means exactly this text.
std::string yaml_text(const std::string& text);

// Adds a number if the name is taken, and takes the result.
std::string unused_name(const std::string& wanted, std::set<std::string>& taken);

std::string size_line(std::string_view key, isa::Dim3 size, std::string_view comment = "");

// `keys` are those after the name, such as "type: i32, value: 4".
std::string entry_line(const std::string& name, std::string_view keys, std::string_view comment = "");

struct FieldEntry {
  std::string name, keys;
  std::uint32_t offset = 0, bytes = 0, alignment = 1;
  std::string comment;
};

// With an entry of zeros wherever C's alignment would not give a field its offset, or the parameter its size.
std::string parameter_lines(const std::string& name, std::uint32_t bytes, std::span<const FieldEntry> fields);

}  // namespace gpusim::sim
