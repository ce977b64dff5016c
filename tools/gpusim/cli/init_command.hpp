// `gpusim init`: writes a launch file to edit.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command init_command();

}  // namespace gpusim::cli
