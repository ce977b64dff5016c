// The --arg option, described in docs/reference/launch-files.md.
#pragma once

#include <span>
#include <string>

#include "isa/ir/launch_spec.hpp"

namespace gpusim::sim {

// Where the launch has arguments, each option changes the one that it names; otherwise they give them, in order.
// Throws InputError.
void apply_argument_options(isa::LaunchSpec& launch, std::span<const std::string> options);

}  // namespace gpusim::sim
