// Puts Python's arguments into a launch, in place of those that its file gives.
#pragma once

#include "python/native/given_launch.hpp"
#include "sim/input/input.hpp"

namespace gpusim::python {

// Throws InputError.
void bind_arguments(const GivenLaunch& given, sim::Input& input);

}  // namespace gpusim::python
