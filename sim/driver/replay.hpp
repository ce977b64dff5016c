// A launch that was kept, as a request that runs at any budget.
#pragma once

#include <string>

#include "sim/driver/program_run.hpp"
#include "sim/run/request.hpp"

namespace gpusim::sim {

// The code is from the first of the options' sources that has the kernel, or else from the module's PTX. Throws
// InputError.
RunRequest replay_request(const ProgramOptions& options, const std::string& symbol, const KeptLaunch& kept);

}  // namespace gpusim::sim
