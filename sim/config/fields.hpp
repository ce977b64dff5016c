// The keys of an architecture file.
#pragma once

#include <string>

#include "sim/config/arch.hpp"
#include "sim/config/settings.hpp"

namespace gpusim::sim {

// Throws InputError for unknown, missing and impossible fields. `file` is for messages.
Arch read_arch(const Settings& settings, const std::string& file);

}  // namespace gpusim::sim
