// The program: finds the command, runs it, and turns errors into an exit status.
#pragma once

#include <string>
#include <vector>

#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

std::vector<Command> all_commands();
// Every command takes these too.
OptionGroup general_options();

// `words` leaves out the program's name.
int run_command_line(std::vector<std::string> words, Console& console);

}  // namespace gpusim::cli
