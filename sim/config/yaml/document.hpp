// A user's YAML file as a small tree that knows where each part was written. Architecture, launch and study files all
// come in through it, so they share their limits and their messages.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::sim {

inline constexpr std::size_t kMaxYamlBytes = std::size_t{8} << 20;
// The version of a file that gives none.
inline constexpr int kYamlFormat = 1;

struct YamlSource {
  std::string name;
  std::string text;

  [[noreturn]] void refuse(Position at, std::string_view message) const { throw InputError(name, text, at, message); }
};

struct YamlNode {
  enum class Kind : std::uint8_t { Nothing, Scalar, List, Map };

  Kind kind = Kind::Nothing;
  Position at;
  std::string text;             // of a scalar
  std::vector<YamlNode> items;  // of a list or a map, in order; a map may repeat a key
  std::string key;              // if it is an item of a map
  Position key_at;
};

// All throw InputError.
YamlSource read_yaml_source(const std::filesystem::path& file);

// Aliases and `<<` are expanded. The first `skipped` bytes are not read, but count in the columns.
YamlNode parse_yaml(const YamlSource& source, std::size_t skipped = 0);

// Removes the format's version, under any of `keys`, from the map `root`, and gives it. Refuses one past `newest`.
int take_format(const YamlSource& source, YamlNode& root, std::initializer_list<std::string_view> keys,
                int newest = kYamlFormat);

// Refuses a key that is followed by nothing, with the likely cause.
[[noreturn]] void refuse_missing_value(const YamlSource& source, const YamlNode& item);

}  // namespace gpusim::sim
