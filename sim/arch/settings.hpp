// An architecture file as a flat table of dotted keys, each remembering where it was written.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::sim {

struct SettingSource {
  std::string name;
  std::string text;
};

struct Setting {
  std::vector<std::string> items;  // one, unless it is a list; an empty map counts as an empty list
  bool is_list = false;
  std::shared_ptr<const SettingSource> source;
  Position key_at;
  Position value_at;

  [[noreturn]] void refuse_key(std::string_view message) const;
  [[noreturn]] void refuse_value(std::string_view message) const;
};

using Settings = std::map<std::string, Setting>;

// Throws InputError for bad YAML and for a key that is given twice.
Settings parse_settings(std::string name, std::string text, std::string_view example = "extends: h100");

// One KEY=VALUE from the command line; the value is YAML.
Settings parse_override(const std::string& assignment);

}  // namespace gpusim::sim
