// `gpusim completion`: prints a shell's script for Tab completion.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command completion_command();

}  // namespace gpusim::cli
