// A change to one field of an architecture, as `--set` and a study's `set` give it.
#pragma once

#include <string>
#include <string_view>

namespace gpusim::sim {

// The file that errors in an override name.
inline constexpr std::string_view kOverrideOption = "--set";

struct FieldOverride {
  std::string key;    // nested keys are joined by dots
  std::string value;  // YAML
};

// Reads KEY=VALUE. Throws InputError.
FieldOverride parse_field_override(std::string_view assignment);
// For text that lacks the key or the value.
[[noreturn]] void refuse_field_override(std::string_view written);

}  // namespace gpusim::sim
