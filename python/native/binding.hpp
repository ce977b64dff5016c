// Puts Python's arguments into a launch, in place of those that its file gives.
#pragma once

#include "python/native/given_launch.hpp"
#include "sim/input/input.hpp"

namespace gpusim::python {

// Throws InputError.
void bind_arguments(const GivenLaunch& given, sim::Input& input);

// By position. An empty name leaves the one that is there.
void rename_arguments(const std::vector<std::string>& names, isa::LaunchSpec& launch);

}  // namespace gpusim::python
