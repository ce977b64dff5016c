// `gpusim run`: allocates registers, simulates and reports.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command run_command();

}  // namespace gpusim::cli
