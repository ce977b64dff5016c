// `gpusim examples`: prints the folder of the example kernels.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command examples_command();

}  // namespace gpusim::cli
