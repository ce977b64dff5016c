// `gpusim study`: runs a grid of parameters, and resumes it.
#pragma once

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

Command study_command();

}  // namespace gpusim::cli
