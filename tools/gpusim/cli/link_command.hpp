// `gpusim link`: compares the ways of linking a program.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command link_command();

}  // namespace gpusim::cli
