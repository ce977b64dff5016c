// An architecture or study file as a flat table of dotted keys, each remembering where it was written.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/field_override.hpp"
#include "sim/config/yaml/document.hpp"

namespace gpusim::sim {

struct Setting {
  std::vector<std::string> items;  // one, unless it is a list; an empty map counts as an empty list
  bool is_list = false;
  std::shared_ptr<const YamlSource> source;
  Position key_at;
  Position value_at;
  std::vector<Position> items_at;
  std::vector<std::size_t> nesting;  // the offsets of those dots in its key that were written as a nested map

  [[noreturn]] void refuse_key(std::string_view message) const { source->refuse(key_at, message); }
  [[noreturn]] void refuse_value(std::string_view message) const { source->refuse(value_at, message); }
  [[noreturn]] void refuse_item(std::size_t index, std::string_view message) const {
    source->refuse(items_at.at(index), message);
  }
};

using Settings = std::map<std::string, Setting>;

// Keys come in lower case, and without `format`. Both throw InputError, also for a key that is given twice.
Settings parse_arch_settings(YamlSource source);
Settings parse_arch_settings(const FieldOverride& change);

// Keys come as written, since some hold the user's names, and without `format` or `version`. Throws InputError.
Settings parse_study_settings(YamlSource source);

}  // namespace gpusim::sim
