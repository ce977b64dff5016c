// `gpusim occupancy`: the waves that stay resident.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command occupancy_command();

}  // namespace gpusim::cli
