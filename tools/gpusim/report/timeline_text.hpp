// One SIMD's waves over time, for a terminal.
#pragma once

#include <string>

#include "sim/analyse/profile.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::report {

std::string timeline_text(const sim::Arch& arch, const sim::Profile& profile);

}  // namespace gpusim::report
