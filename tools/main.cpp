#include <unistd.h>

#include <iostream>

#include "tools/cli/command_line.hpp"

int main(int count, char** words) {
  gpusim::cli::stop_cleanly_on_interrupt();
  gpusim::cli::Console console(std::cout, std::cerr, isatty(STDERR_FILENO) != 0);
  return gpusim::cli::run_command_line({words + 1, words + count}, console);
}
