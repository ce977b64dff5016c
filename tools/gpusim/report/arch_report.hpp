// A list of architectures.
#pragma once

#include <span>
#include <string>

#include "sim/config/arch.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

std::string arch_report(Format format, std::span<const sim::Arch> archs);

}  // namespace gpusim::report
