// The text report of one build, and of its run if it had one.
#pragma once

#include "sim/run/simulate.hpp"

namespace gpusim::report {

std::string kernel_text(const sim::Arch& arch, const sim::Build& build, const sim::Timing* timing = nullptr);

}  // namespace gpusim::report
