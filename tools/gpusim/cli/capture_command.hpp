// `gpusim capture`: one of a program's launches, as a launch file.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command capture_command();

}  // namespace gpusim::cli
