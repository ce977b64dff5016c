// Runs a user's program on the stand-in runtimes, and serves it until it ends.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/driver/child_process.hpp"
#include "sim/driver/program_run.hpp"

namespace gpusim::sim {

// Throws InputError if it cannot be started.
ExitStatus run_on_stand_ins(const std::vector<std::string>& command, const std::filesystem::path& stand_ins,
                            ProgramRun& run);

}  // namespace gpusim::sim
