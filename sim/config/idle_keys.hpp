// Overrides that could change no result, and so would give a flat study.
#pragma once

#include <string>

#include "sim/config/arch.hpp"
#include "sim/config/settings.hpp"

namespace gpusim::sim {

// Throws InputError for an override of a part that the GPU lacks, unless what removes the part is overridden too.
void refuse_idle_overrides(const Arch& arch, const Settings& overrides);

// The first that only the built-in compiler's code would feel, since the vendor's has it compiled in; or "".
std::string override_for_built_in(const Arch& arch, const Settings& overrides);

}  // namespace gpusim::sim
