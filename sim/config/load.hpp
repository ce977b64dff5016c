// Finding and reading architecture files.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/config/field_override.hpp"

namespace gpusim::sim {

// `name` is a path, or a built-in architecture or one of its aliases; a file that exists wins. Throws InputError.
Arch load_arch(std::string_view name, std::span<const FieldOverride> overrides = {});
// The same, with overrides as users write them: KEY=VALUE.
Arch load_arch(std::string_view name, std::span<const std::string> assignments);

std::vector<std::string> built_in_arch_names();

// Every field after `extends` and the overrides, as a file that stands alone.
std::string resolved_arch_yaml(std::string_view name, std::span<const FieldOverride> overrides = {});

}  // namespace gpusim::sim
