// `gpusim sweep`: runs several budgets or constants, and recommends one.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command sweep_command();

}  // namespace gpusim::cli
