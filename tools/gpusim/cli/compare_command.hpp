// `gpusim compare`.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command compare_command();

}  // namespace gpusim::cli
