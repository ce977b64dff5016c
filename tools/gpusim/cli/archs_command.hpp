// `gpusim archs`: lists the built-in architectures, or prints one.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command archs_command();

}  // namespace gpusim::cli
