// The program's commands. The playground's engine has a shorter list of its own.
#pragma once

#include <vector>

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

std::vector<Command> all_commands();

}  // namespace gpusim::cli
