// `gpusim diff`: shows what moved between two results.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command diff_command();

}  // namespace gpusim::cli
