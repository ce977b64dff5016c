// Arguments that are given or changed from outside a launch's file, as by --arg; see docs/reference/launch-files.md.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "isa/front/launch_spec.hpp"

namespace gpusim::sim {

// Everything here throws InputError.

// NAME:TYPE[COUNT]=VALUE,KEY=VALUE,..., of which any part may be missing.
isa::DataSpec parse_argument(const std::string& option);
std::vector<isa::DataSpec> parse_arguments(std::span<const std::string> options);

// Where the launch has arguments, each of `given` changes the one that it names; otherwise they give them, in order.
void apply_arguments(isa::LaunchSpec& launch, std::span<const isa::DataSpec> given);

}  // namespace gpusim::sim
