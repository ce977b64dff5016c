// The launch file that `gpusim init` writes.
#pragma once

#include <span>
#include <string>

#include "sim/input/input.hpp"

namespace gpusim::sim {

// A launch of the input's kernel, with guesses for whatever the input leaves open. `programs` are the paths to write.
std::string launch_template(const Input& input, std::span<const std::string> programs);

}  // namespace gpusim::sim
