// One SIMD's waves over time, for a terminal.
#pragma once

#include <string>

#include "sim/arch/arch.hpp"
#include "sim/study/profile.hpp"

namespace gpusim::report {

std::string timeline_text(const sim::Arch& arch, const sim::Profile& profile);

}  // namespace gpusim::report
