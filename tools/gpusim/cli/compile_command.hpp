// `gpusim compile`: links and allocates registers, without running.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command compile_command();

}  // namespace gpusim::cli
