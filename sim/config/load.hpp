// Finding and reading architecture files.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/arch.hpp"

namespace gpusim::sim {

// `name` is a path, or a built-in architecture or one of its aliases; a file that exists wins. Each override is
// KEY=VALUE, with nested keys joined by dots. Throws InputError.
Arch load_arch(std::string_view name, std::span<const std::string> overrides = {});

std::vector<std::string> built_in_arch_names();

// Every field after `extends` and the overrides, as a file that stands alone.
std::string resolved_arch_yaml(std::string_view name, std::span<const std::string> overrides = {});

}  // namespace gpusim::sim
