// The ways of linking one program, side by side.
#pragma once

#include <span>
#include <string>

#include "sim/analyse/link_modes.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

std::string link_report(Format format, const sim::Arch& arch, std::span<const sim::LinkTrial> trials);

// Throws an InputError if the trials were not timed.
std::string link_chart(const sim::Arch& arch, std::span<const sim::LinkTrial> trials);

}  // namespace gpusim::report
