// `gpusim exec`: a whole program, with its kernels on the simulator.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command exec_command();

}  // namespace gpusim::cli
