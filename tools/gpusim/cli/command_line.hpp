// The program: finds the command, runs it, and turns errors into an exit status.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/gpusim/cli/all_commands.hpp"
#include "tools/gpusim/cli/command.hpp"

namespace gpusim::cli {

// Every command takes these too.
OptionGroup general_options();

// The files that the command will write. A slip in the name of one should cost neither a file nor a whole run, so it
// throws InputError here.
std::vector<std::filesystem::path> checked_outputs(const Command& command, const Arguments& arguments,
                                                   Console& console);

// `words` leaves out the program's name.
int run_command_line(std::vector<std::string> words, Console& console);

}  // namespace gpusim::cli
